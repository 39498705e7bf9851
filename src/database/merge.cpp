// Decides what a database keeps of two records with one key.
#include <algorithm>

#include "database/record.hpp"

namespace hiptune {
namespace {

/// A stored record knows only the values that it tried, so it counts as having tried all their
/// combinations. One of format 1 does not know even those.
bool has_tried(const Record& record, const Value::List& values) {
  if (!record.tried.empty()) return record.tried.contains(configuration_key(record, values));
  for (std::size_t i = 0; i < record.tried_values.size(); ++i) {
    if (std::ranges::count(record.tried_values[i], values[i]) == 0) return false;
  }
  return true;
}

/// Returns whether a verdict of one record would hold in the other.
bool judged_alike(const Record& a, const Record& b) {
  return a.problem_hash == b.problem_hash && a.compiler == b.compiler;
}

/// A kernel that went wrong once is wrong, even if it passed at another time.
void take_failures(const Record& other, Record& kept) {
  std::set<std::string> known;
  for (const Record::Failure& failure : kept.failures)
    known.insert(configuration_key(kept, failure.values));
  for (const Record::Failure& failure : other.failures) {
    const bool stands = is_earlier(kept, other) || !has_tried(kept, failure.values) ||
                        (is_kernel_fault(failure.status) && judged_alike(kept, other));
    if (stands && known.insert(configuration_key(kept, failure.values)).second)
      kept.failures.push_back(failure);
  }
}

/// Takes the rows that the later run did not try, as in another series of a sweep.
void take_untried_rows(const Record& earlier, Record& later) {
  const auto suits = [&](const Record::Row& row, const std::string& condition) {
    return holds(Expression(condition), own_scope(later, row));
  };
  std::vector<Record::Row> untried;
  std::ranges::copy_if(earlier.rows, std::back_inserter(untried), [&](const Record::Row& row) {
    const bool is_still_listed =
        earlier.evidence.definition_hash == later.evidence.definition_hash ||
        is_listed(earlier.parameters(row), later.evidence);
    return !has_tried(later, row.values) && is_still_listed &&
           std::ranges::all_of(later.conditions,
                               [&](const auto& text) { return suits(row, text); });
  });
  if (untried.empty()) return;
  // The earlier run's rows keep their conditions, except one that the later run broke.
  for (const std::string& text : earlier.conditions) {
    if (std::ranges::count(later.conditions, text) == 0 &&
        std::ranges::all_of(later.rows, [&](const auto& row) { return suits(row, text); }))
      later.conditions.push_back(text);
  }
  const double ms = untried[0].time_ms;
  const Timing best_untried =
      untried[0].values == earlier.rows[0].values ? earlier.timing : Timing{ms, ms, ms, 1};
  const bool earlier_wins = best_untried.time < later.timing.time;
  if (earlier_wins) later.timing = best_untried;
  later.rows.insert(earlier_wins ? later.rows.begin() : later.rows.end(), untried.begin(),
                    untried.end());
  std::ranges::stable_sort(later.rows.begin() + 1, later.rows.end(), {}, &Record::Row::time_ms);
  later.rows.resize(std::min(later.rows.size(), kMostRows));
}

void take_tried_values(const Record& earlier, Record& later) {
  for (std::size_t i = 0; i < std::min(earlier.tried_values.size(), later.tried_values.size());
       ++i) {
    for (const Value& value : earlier.tried_values[i]) {
      if (std::ranges::count(later.tried_values[i], value) == 0)
        later.tried_values[i].push_back(value);
    }
  }
}

/// A record needs a row, so they stay where all have failed. No lookup offers them.
void drop_failed_rows(Record& record) {
  std::vector<Record::Row> passed = record.rows;
  std::erase_if(passed, [&](const Record::Row& row) {
    return std::ranges::count(record.failures, row.values, &Record::Failure::values) > 0;
  });
  if (passed.empty()) return;
  if (const double ms = passed[0].time_ms; passed[0].values != record.rows[0].values)
    record.timing = {ms, ms, ms, 1};
  record.rows = std::move(passed);
}

}  // namespace

Record merged(const Record& earlier, const Record& later) {
  const bool keeps_earlier = earlier.verified && !later.verified;
  Record kept = keeps_earlier ? earlier : later;
  const Record& other = keeps_earlier ? later : earlier;
  if (kept.names != other.names || kept.source_hash != other.source_hash) return kept;
  take_failures(other, kept);
  // The rows hold times, so those of another objective cannot be ranked together.
  if (kept.verified == other.verified &&
      kept.evidence.forgives_wider_data == other.evidence.forgives_wider_data &&
      judged_alike(kept, other) && kept.objective.is_least_time()) {
    take_untried_rows(other, kept);
    take_tried_values(other, kept);
  }
  drop_failed_rows(kept);
  return kept;
}

}  // namespace hiptune
