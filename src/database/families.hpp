// Narrows a database down to the records that could answer a query, on whichever device.
#pragma once

#include <algorithm>

#include "database/record.hpp"

namespace hiptune {

using Records = std::vector<const Record*>;

template <class Predicate>
Records records_where(const Records& records, Predicate belongs) {
  Records chosen;
  for (const Record* record : records) {
    if (belongs(*record)) chosen.push_back(record);
  }
  return chosen;
}

/// The records of one kernel and precision whose sizes have the same names.
struct Family {
  std::vector<std::string> size_names;
  /// Says for each size whether it selects a case, so that no other value can stand in for it.
  std::vector<bool> is_choice;
  Records records;
  Records checks;
  /// The latest record or check, which shows what the problem is like today.
  const Record* newest = nullptr;

  /// Returns whether the record is of the problem as it is today.
  bool is_current(const Record& record) const;
  std::size_t place_of(const std::string& size) const {
    return std::ranges::find(size_names, size) - size_names.begin();
  }
};

/// Returns whether the size selects a case, so that no other value can stand in for it.
bool is_choice(const std::string& size, const std::vector<std::string>& declared,
               const Assignment& sizes);

/// Leaves out outdated records. The family that has the newest record comes first.
std::vector<Family> families_of(const Database& database, const Record& newest);

/// Returns the family that has just these sizes, or else the first that has them among others.
/// Throws InputError where there is none.
const Family& family_for(const std::vector<Family>& families, const Assignment& sizes);

}  // namespace hiptune
