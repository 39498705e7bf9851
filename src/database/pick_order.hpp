// Ranks the configurations that a group of devices has at one size.
#pragma once

#include "database/families.hpp"

namespace hiptune {

/// A configuration, and a run in which it passed.
struct Pick {
  const Record* record;
  const Record::Row* row;
  /// Set if the configuration failed at another size, and so is trusted only where it was measured.
  bool exact_size_only = false;

  double time_ms() const { return row == record->rows.data() ? record->timing.time : row->time_ms; }
};

/// Knows which configurations have failed in the records that bear on a query.
class KnownFailures {
 public:
  explicit KnownFailures(const Family& family) : family_(family) {}

  void add(const Records& records);
  /// Returns nothing for a pick that must not be offered at all.
  std::optional<Pick> judged(Pick pick) const;

 private:
  std::reference_wrapper<const Family> family_;
  std::set<const Record*> added_;
  std::multimap<std::string, std::pair<const Record*, Status>> by_configuration_;
};

/// The records have the same sizes. The best pick comes first.
std::vector<Pick> ranked_picks(const Records& records, const KnownFailures& failures);

}  // namespace hiptune
