#include "database/families.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hiptune {
namespace {

const Record& newest_of(const Records& records) {
  const Record* newest = records.front();
  for (const Record* record : records) {
    if (!is_earlier(*record, *newest)) newest = record;
  }
  return *newest;
}

}  // namespace

/// Some names stand for choices even where no problem says so, as in CLBlast's files and in records
/// of format 1. `order` is the tensor transpose's permutation, but elsewhere often a size.
bool is_choice(const std::string& size, const std::vector<std::string>& declared,
               const Assignment& sizes) {
  static constexpr std::array kChoices{"trans",   "transa", "transb", "trans_a",
                                       "trans_b", "layout", "uplo",   "epilogue"};
  return std::ranges::count(declared, size) > 0 ||
         std::ranges::count(kChoices, lower_case(size)) > 0 ||
         (size == "order" && names_in(sizes).contains("layout"));
}

bool has_circumstances(const Record& record, const Query& query) {
  if (query.method && method_text(query.method) != method_text(record.method)) return false;
  return std::ranges::all_of(plain_scalars(query.scalars), [&](const auto& scalar) {
    return std::ranges::count(record.scalars, scalar) > 0;
  });
}

std::vector<Family> families_of(const Database& database, const Record& newest) {
  std::map<std::set<std::string>, Records> by_names;
  for (const auto& [key, record] : database.records()) {
    if (record.kernel == newest.kernel && record.precision == newest.precision &&
        !database.is_outdated(record))
      by_names[names_in(record.sizes)].push_back(&record);
  }
  std::vector<Family> families;
  for (const auto& [names, records] : by_names) {
    Family& family = families.emplace_back(Family{.records = records});
    const Record& latest = newest_of(records);
    for (const auto& [name, size] : latest.sizes) family.size_names.push_back(name);
    for (const std::string& name : family.size_names)
      family.is_choice.push_back(is_choice(name, latest.choices, latest.sizes));
    family.newest = &latest;
    for (const auto& [key, check] : database.checks()) {
      if (check.kernel != newest.kernel || check.precision != newest.precision ||
          names_in(check.sizes) != names || !std::ranges::is_permutation(check.names, latest.names))
        continue;
      family.checks.push_back(&check);
      if (is_earlier(*family.newest, check)) family.newest = &check;
    }
  }
  std::ranges::stable_sort(families, [](const Family& a, const Family& b) {
    return is_earlier(newest_of(b.records), newest_of(a.records));
  });
  return families;
}

bool Family::is_current(const Record& record) const {
  return record.evidence.definition_hash == newest->evidence.definition_hash &&
         record.source_hash == newest->source_hash;
}

const Family& family_for(const std::vector<Family>& families, const Assignment& sizes) {
  const std::set<std::string> given = names_in(sizes);
  const Family* wider = nullptr;
  std::vector<std::string> known;
  for (const Family& family : families) {
    std::size_t shared = 0;
    for (const std::string& name : family.size_names) {
      shared += given.count(name);
      if (std::ranges::count(known, name) == 0) known.push_back(name);
    }
    if (shared < given.size()) continue;
    if (shared == family.size_names.size()) return family;
    if (wider == nullptr) wider = &family;
  }
  if (wider != nullptr) return *wider;
  for (const std::string& name : given) {
    if (std::ranges::count(known, name) == 0)
      throw option_error("Query::sizes", "{}", unknown_name("size", name, known));
  }
  throw option_error("Query::sizes", "no record has all of the sizes {}", fmt::join(given, ", "));
}

}  // namespace hiptune
