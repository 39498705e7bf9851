#include "hiptune/database.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "database/record.hpp"
#include "support/figures.hpp"

namespace hiptune {

std::vector<std::string> Database::changes_in(const Record& added) const {
  std::vector<std::string> lines;
  const Record* const known = newest(added.kernel, added.precision);
  if (known == nullptr) return lines;
  const std::string subject = fmt::format("{} in precision {}", added.kernel, added.precision.name);
  if (is_outdated(added)) {
    lines.push_back(fmt::format(
        "Warning: the parameters of {} have changed (only in this file: [{}]; only in the "
        "database: [{}]). Lookups use the newer set",
        subject, fmt::join(added.names_beyond(*known), ", "),
        fmt::join(known->names_beyond(added), ", ")));
  } else if (has_older_source(added)) {
    lines.push_back(
        fmt::format("Warning: the source of {} has changed (here {:.8}, in the database {:.8}). "
                    "`db list` marks "
                    "what to tune again",
                    subject, added.source_hash, known->source_hash));
  }
  if (has_other_compiler(added)) {
    lines.push_back(fmt::format(
        "Warning: the compiler of {} has changed (here {}, in the database {}). `db list` marks "
        "what to tune again",
        subject, one_line(added.compiler), one_line(newest_with_compiler(added)->compiler)));
  }
  return lines;
}

std::int64_t Database::next_sequence() const {
  std::int64_t last = 0;
  for (const auto* entries : {&records_, &checks_}) {
    for (const auto& [key, held] : *entries) last = std::max(last, held.sequence);
  }
  return last + 1;
}

void Database::add_check(Record check) {
  check.scalars = plain_scalars(check.scalars);
  check.sequence = next_sequence();
  Record& held = checks_[check_key(check)];
  check.rows.insert(check.rows.begin(), held.rows.begin(), held.rows.end());
  for (Record::Failure& failure : held.failures) {
    if (std::ranges::count(check.failures, failure.values, &Record::Failure::values) == 0)
      check.failures.push_back(std::move(failure));
  }
  held = std::move(check);
}

std::vector<std::string> Database::add(Record record) {
  record.scalars = plain_scalars(record.scalars);
  record.sequence = next_sequence();
  const std::string title = record.title();
  std::vector<std::string> lines = changes_in(record);
  if (!record.verified) lines.insert(lines.begin(), "Warning: its results are unverified");

  // Format 1 kept the same run under a key without its scalars and its method.
  const bool had_brief_record = std::erase_if(records_, [&](const auto& entry) {
                                  const Record& held = entry.second;
                                  return held.sequence == 0 && held.date == record.date &&
                                         held.timing.time == record.timing.time &&
                                         held.brief_key() == record.brief_key();
                                }) > 0;
  const auto [entry, is_new] = records_.try_emplace(record.key(), record);
  Record& held = entry->second;
  if (is_new) {
    lines.insert(lines.begin(), (had_brief_record ? "Replaced " : "Added ") + title);
  } else {
    const bool is_later = is_earlier(held, record);
    const bool only_held_is_verified = held.verified && !record.verified;
    held = is_later ? merged(held, record) : merged(record, held);
    const auto is_of_added = [&](const Record::Row& row) {
      return std::ranges::any_of(record.rows, [&](const Record::Row& own) {
        return own.values == row.values && own.time_ms == row.time_ms;
      });
    };
    if (only_held_is_verified) {
      lines = {"Kept a verified record of " + title};
    } else if (!is_later && std::ranges::none_of(held.rows, is_of_added)) {
      lines = {"Kept a newer record of " + title};
    } else {
      lines.insert(lines.begin(),
                   (std::ranges::all_of(held.rows, is_of_added) ? "Replaced " : "Merged ") + title);
    }
  }
  held.tried.clear();
  find_newest();
  return lines;
}

void Database::find_newest() {
  newest_keys_.clear();
  newest_keys_with_compiler_.clear();
  for (const auto& [key, record] : records_) {
    const Record* const known = newest(record.kernel, record.precision);
    if (known == nullptr || !is_earlier(record, *known))
      newest_keys_[{record.kernel, record.precision.code}] = key;
    const Record* const with_compiler = newest_with_compiler(record);
    if (!record.compiler.empty() &&
        (with_compiler == nullptr || !is_earlier(record, *with_compiler)))
      newest_keys_with_compiler_[{record.kernel, record.precision.code, record.vendor}] = key;
  }
}

std::vector<std::string> Database::remove(const std::function<bool(const Record&)>& unwanted) {
  std::vector<std::string> lines;
  for (auto& [key, record] : std::exchange(records_, {})) {
    if (unwanted(record)) {
      lines.push_back("Removed " + record.title());
    } else {
      records_.emplace(key, std::move(record));
    }
  }
  const std::size_t checks =
      std::erase_if(checks_, [&](const auto& check) { return unwanted(check.second); });
  if (checks > 0)
    lines.push_back("Removed the checks of " + counted(static_cast<double>(checks), "call"));
  find_newest();
  return lines;
}

Database Database::transformed(const std::function<bool(Record&)>& change) const {
  Database result;
  result.checks_ = checks_;
  for (const auto& entry : records_) {
    Record record = entry.second;
    if (!change(record)) continue;
    validate(record, record.title());
    result.records_.emplace(record.key(), record);
  }
  result.find_newest();
  return result;
}

const Record* Database::newest(const std::string& kernel, const Precision& precision) const {
  const auto found = newest_keys_.find({kernel, precision.code});
  return found == newest_keys_.end() ? nullptr : &records_.at(found->second);
}

const Record* Database::newest_with_compiler(const Record& like) const {
  const auto found =
      newest_keys_with_compiler_.find({like.kernel, like.precision.code, like.vendor});
  return found == newest_keys_with_compiler_.end() ? nullptr : &records_.at(found->second);
}

bool Database::is_outdated(const Record& record) const {
  const Record& today = *newest(record.kernel, record.precision);
  if (!std::ranges::is_permutation(record.names, today.names)) return true;
  // One source may serve several sets of sizes, as the tensor transpose does for each rank.
  return has_older_source(record) && names_in(record.sizes) != names_in(today.sizes);
}

SourceState Database::source_state(const Record& record) const {
  const Record& today = *newest(record.kernel, record.precision);
  if (record.source_hash == today.source_hash) return SourceState::current;
  return record.evidence.is_of_older_kind() == today.evidence.is_of_older_kind()
             ? SourceState::older
             : SourceState::unknown;
}

bool Database::has_other_compiler(const Record& record) const {
  if (record.compiler.empty()) return false;
  const Record* const today = newest_with_compiler(record);
  return today != nullptr && today->compiler != record.compiler;
}

}  // namespace hiptune
