#include "results/journal_history.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/trial_json.hpp"
#include "support/messages.hpp"
#include "support/value_json.hpp"

namespace hiptune {

JournalHistory::JournalHistory(std::string_view text, const Path& path) {
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    const std::string where = fmt::format("{}: line {}", path.string(), ++number);
    if (trimmed(line).empty()) continue;
    try {
      read({parse_json(line, where), where});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}. Mend or remove that line, or start anew with {}",
                                   error.what(), option_name("Options::fresh")));
    } catch (const Json::exception& error) {
      throw InputError(fmt::format("{}: {}", where, error.what()));
    }
  }
}

void JournalHistory::read(const JsonPlace& line) {
  stopped_.reset();
  included_files_.merge(line.value_or("included_files", FileHashes()));
  if (format_ == 0) {
    format_ = line.require_format(kJournalFormat);
    fingerprint_ = line.at("fingerprint").as<decltype(fingerprint_)>();
  } else if (const auto trial = line.find("trial")) {
    add(read_trial(*trial));
  } else if (const auto parameters = line.find("launching")) {
    Assignment assignment = assignment_of(parameters->json());
    OpenLaunch& launch = launches_[describe(assignment)];
    launch = {std::move(assignment), line.at("boot").text(), launch.count + 1};
  } else {
    stopped_ = from_name<StopReason>(line.at("stopped").text(), "reason", line.where());
    planned_ = line.at("planned").value().number();
    time_limit_s_ = line.value_or("time_limit_s", HUGE_VAL);
    values_ = line.value_or("parameters", decltype(values_)());
    launches_.clear();
  }
}

void JournalHistory::add(Trial trial) {
  const std::string key = describe(trial.parameters);
  launches_.erase(key);
  const std::size_t place = places_.try_emplace(key, trials_.size()).first->second;
  if (place == trials_.size()) trials_.emplace_back();
  trials_[place] = std::move(trial);
}

bool JournalHistory::is_finished() const {
  return stopped_ && stopped_ != StopReason::interrupted && stopped_ != StopReason::failed;
}

/// In format 1, two parts also cover hiptune's own code and options, which have changed since. To
/// compare them loosely is safe, because such rows have had no audit, and so cannot win before they
/// have been compiled and checked again.
bool JournalHistory::matches(const std::string& part, const std::string& now) const {
  const auto stored = fingerprint_.find(part);
  if (stored == fingerprint_.end()) return false;
  const std::string& then = stored->second;
  if (format_ == 1 && part == "the reference") return (then == "none") == (now == "none");
  if (format_ == 1 && part == "the compiler")
    return compiler_version(then) == compiler_version(now);
  return then == now;
}

std::vector<std::string> JournalHistory::differences(const Fingerprint& now) const {
  std::vector<std::string> names;
  for (const auto& [name, value] : now) {
    if (!matches(name, value)) names.push_back(name);
  }
  if (!are_unchanged(included_files_)) names.emplace_back("the included files");
  return names;
}

bool JournalHistory::has_new_values(const RunInfo& run) const {
  return std::ranges::any_of(run.parameters, [&](const Parameter& parameter) {
    const auto earlier = values_.find(parameter.name);
    return earlier != values_.end() &&
           std::ranges::any_of(parameter.values, [&](const Value& value) {
             return std::ranges::count(earlier->second, value) == 0;
           });
  });
}

bool JournalHistory::continues_in(const RunInfo& run, double reusable) const {
  if (!is_finished()) return true;
  if (run.planned <= reusable) return false;
  if (stopped_ == StopReason::exhausted) return reusable < run.space_size;
  return run.planned > planned_ || run.time_limit_s.value_or(HUGE_VAL) > time_limit_s_ ||
         has_new_values(run);
}

}  // namespace hiptune
