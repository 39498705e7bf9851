#include "database/pick_order.hpp"

#include <algorithm>
#include <cmath>

namespace hiptune {
namespace {

/// One device can have several records at a size. Unless the query asks for another, a verified run
/// on the whole device with the default timing method speaks for it.
auto authority(const Record& record) {
  return std::tuple(record.verified, record.device.compute_units,
                    method_text(record.method).empty());
}

/// Keeps the leading record of each device, and those that differ from it only in their scalars.
Records leading_records(const Records& records) {
  std::map<std::string, const Record*> leaders;
  for (const Record* record : records) {
    const Record*& leader = leaders.try_emplace(record->brief_key(), record).first->second;
    if (authority(*leader) < authority(*record) ||
        (authority(*leader) == authority(*record) && is_earlier(*leader, *record)))
      leader = record;
  }
  return records_where(records, [&](const Record& record) {
    const Record& leader = *leaders.at(record.brief_key());
    return authority(record) == authority(leader) && record.source_hash == leader.source_hash &&
           names_in(record.scalars) == names_in(leader.scalars);
  });
}

}  // namespace

void KnownFailures::add(const Records& records) {
  for (const Record* record : records) {
    if (record->evidence.blames_call || !added_.insert(record).second) continue;
    for (const Record::Failure& failure : record->failures) {
      by_configuration_.emplace(configuration_key(*record, failure.values),
                                std::pair(record, failure.status));
    }
  }
}

std::optional<Pick> KnownFailures::judged(Pick pick) const {
  const Family& family = family_;
  const Record& passed = *pick.record;
  if (!family.is_current(passed) &&
      !is_listed(passed.parameters(*pick.row), family.newest->evidence))
    return std::nullopt;
  if (by_configuration_.empty()) return pick;
  const auto [first, last] =
      by_configuration_.equal_range(configuration_key(passed, pick.row->values));
  for (auto entry = first; entry != last; ++entry) {
    const auto& [failed, status] = entry->second;
    const bool is_same_problem =
        failed->source_hash == passed.source_hash &&
        failed->evidence.definition_hash == passed.evidence.definition_hash;
    // The source has been edited since, and it has passed.
    if (failed->source_hash != passed.source_hash && is_earlier(*failed, passed)) continue;
    if (!is_same_problem && is_earlier(passed, *failed) && is_kernel_fault(status))
      return std::nullopt;
    const Scope there = extended({}, failed->sizes);
    const Scope here = extended({}, passed.sizes);
    if (there == here) return std::nullopt;
    bool same_case = true;
    for (std::size_t i = 0; i < family.size_names.size(); ++i) {
      const std::string& name = family.size_names[i];
      if (family.is_choice[i] && there.at(name) != here.at(name)) same_case = false;
    }
    if (same_case && is_kernel_fault(status)) pick.exact_size_only = true;
  }
  return pick;
}

/// Puts first what passed in the most runs, and among those what lies least behind each run's best.
std::vector<Pick> ranked_picks(const Records& records, const KnownFailures& failures) {
  struct Standing {
    Pick pick;
    int runs = 0;
    double lag = 0;
  };
  std::vector<Standing> standings;
  std::map<std::string, std::size_t> places;
  for (const Record* run : leading_records(records)) {
    for (const Record::Row& row : run->rows) {
      const std::optional<Pick> pick = failures.judged({run, &row});
      if (!pick) continue;
      const std::size_t place =
          places.emplace(configuration_key(*run, row.values), standings.size()).first->second;
      if (place == standings.size()) standings.push_back({*pick});
      ++standings[place].runs;
      // The final round may have overturned the search's order.
      standings[place].lag += std::max(std::log(row.time_ms / run->rows[0].time_ms), 0.0);
    }
  }
  std::ranges::stable_sort(standings, {},
                           [](const Standing& s) { return std::pair(-s.runs, s.lag); });
  std::vector<Pick> picks;
  picks.reserve(standings.size());
  for (const Standing& standing : standings) picks.push_back(standing.pick);
  return picks;
}

}  // namespace hiptune
