#include "report/summary.hpp"

#include <fmt/format.h>

#include "support/figures.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

std::string tally(const Results& results) {
  constexpr std::array<std::string_view, 6> kReasons{
      "the whole space was searched",   "the budget was spent",    "the time limit was reached",
      "more search is unlikely to pay", "the run was interrupted", "the run failed"};
  std::array<int, kNames<Status>.size()> counts{};
  for (const Trial& trial : results.trials) ++counts.at(static_cast<std::size_t>(trial.status));
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 || i == 0)
      parts.push_back(fmt::format("{} {}", counts[i], kNames<Status>[i]));
  }
  return fmt::format("Stopped after {} ({}): {}",
                     counted(static_cast<double>(results.trials.size()), "configuration"),
                     fmt::join(parts, ", "),
                     kReasons.at(static_cast<std::size_t>(results.stop_reason)));
}

std::string best_time(const Results& results, const Timing& timing) {
  const RunInfo& run = results.run;
  std::string text =
      fmt::format("{}: {} ms", run.objective.is_least_time() ? "Best time" : "Its time",
                  significant(timing.time));
  if (run.throughput) {
    text += fmt::format(", {} {}", significant(run.throughput->rate(timing.time)),
                        run.throughput->unit);
  }
  if (timing.samples > 1) {
    text += fmt::format(" (80% of {} samples within {} to {} ms)", timing.samples,
                        significant(timing.low), significant(timing.high));
  }
  const Trial* const baseline = results.baseline();
  if (!run.objective.is_least_time() || baseline == nullptr || results.trials.size() == 1)
    return text;
  const Trial& winner = results.trials[results.best()->trial];
  // Both times are from the search: the final round's times were taken under other conditions.
  const double gain = baseline->timing->time / winner.timing->time;
  if (&winner == baseline || gain < 1.005)
    return text + "; nothing is gained over the baseline, the source's own or first values";
  return text + fmt::format("; {:.2f} times as fast as the baseline", gain);
}

void add_winner(const Results& results, std::vector<std::string>& lines) {
  constexpr std::size_t kMostTiesShown = 4;
  const std::optional<Finalist> best = results.best();
  if (!best) {
    lines.emplace_back("No configuration passed");
    return;
  }
  const bool unverified = results.run.kind == RunKind::tune && !results.run.verified;
  lines.push_back(fmt::format("Best parameters{}: {}", unverified ? " (unverified)" : "",
                              describe(results.trials[best->trial].parameters)));
  if (const Objective& objective = results.run.objective; !objective.is_least_time()) {
    lines.push_back(fmt::format("The objective was the {} {}, and the winner has {}",
                                objective.maximize ? "greatest" : "least", objective.metric,
                                results.winner()->metric(objective.metric).value_or(NAN)));
  }
  lines.push_back(best_time(results, best->timing));
  if (const std::optional<Energy>& energy = best->timing.energy) {
    lines.push_back(fmt::format("Its energy: {} mJ per launch, at {} W",
                                significant(1e3 * energy->joules_per_launch),
                                significant(energy->watts)));
  }
  const FinalRound& round = results.final_round;
  if (round.vendor && round.vendor->timing) {
    lines.push_back(fmt::format("That is {:.1f}% of the speed of {}",
                                100 * round.vendor->timing->time / best->timing.time,
                                results.final_round.vendor_name));
  }
  if (round.copy_rate) {
    lines.push_back(
        fmt::format("That is {:.1f}% of the bandwidth of a copy of as many bytes, {} GB/s",
                    100 * results.run.throughput->rate(best->timing.time) / *round.copy_rate,
                    significant(*round.copy_rate)));
  }
  std::size_t ties = 0;
  for (const Finalist& finalist : results.final_round.finalists) {
    if (!finalist.tied || ++ties > kMostTiesShown) continue;
    lines.push_back("A tie with: " + describe(results.trials[finalist.trial].parameters));
  }
  if (ties > kMostTiesShown)
    lines.push_back(fmt::format("And with {} more", ties - kMostTiesShown));
}

void add_pareto_front(const Results& results, std::vector<std::string>& lines) {
  const std::vector<std::size_t> front = results.pareto_front();
  if (front.empty()) return;
  const std::string& first = results.run.objective.metric;
  const std::string& second = results.run.second_objective.value().metric;
  lines.push_back(
      fmt::format("The Pareto front of {} and {}, by the search's times:", first, second));
  for (const std::size_t index : front) {
    const Trial& trial = results.trials[index];
    lines.push_back(fmt::format("{} {:.4g}, {} {:.4g}: {}", first, trial.metric(first).value(),
                                second, trial.metric(second).value(), describe(trial.parameters)));
  }
}

void add_verification(const Results& results, std::vector<std::string>& lines) {
  const Verification& verification = results.final_round.verification;
  for (const BufferAccuracy& buffer : verification.buffers) {
    const bool is_exact = buffer.relative == 0 && buffer.absolute == 0;
    lines.push_back(is_exact ? fmt::format("Tolerance of {}: none", buffer.name)
                             : fmt::format("Tolerance of {}: {:.2g} relative and {:.2g} absolute. "
                                           "The winner's largest relative error is {:.2g}",
                                           buffer.name, buffer.relative, buffer.absolute,
                                           buffer.largest_error));
  }
  if (verification.data_sets.size() > 1) {
    lines.push_back(
        fmt::format("The winner passed on {} sets of data. The fresh one has the seed {}",
                    verification.data_sets.size(), results.run.data_seed));
  }
  for (const auto& [set, reason] : verification.dropped)
    lines.push_back(fmt::format("Not checked on {}, as {}", set, reason));
}

void add_faults(const Results& results, std::vector<std::string>& lines) {
  constexpr std::size_t kMostShown = 3;
  std::size_t faults = 0;
  for (const Trial& trial : results.trials) {
    if (is_fault(trial.status) && ++faults <= kMostShown)
      lines.push_back(fmt::format("{}: {}", describe(trial.parameters), one_line(trial.message)));
  }
  lines.push_back(faults == 0 ? "The sanitizer found no fault"
                              : "The sanitizer found a fault in " +
                                    counted(static_cast<double>(faults), "configuration"));
}

std::string breakdown(const Results& results) {
  std::vector<std::string> parts;
  parts.reserve(results.seconds.size());
  for (std::size_t i = 0; i < results.seconds.size(); ++i) {
    parts.push_back(fmt::format("{} {:.2f}", kNames<Activity>[i], results.seconds[i]));
  }
  return fmt::format("Took {:.2f} s. Seconds over all processes: {}", results.wall_s,
                     fmt::join(parts, ", "));
}

}  // namespace

std::vector<std::string> findings_of(const Results& results) {
  std::vector<std::string> lines{tally(results)};
  if (results.run.kind != RunKind::check) add_winner(results, lines);
  add_pareto_front(results, lines);
  add_verification(results, lines);
  if (results.run.sanitized) add_faults(results, lines);
  lines.insert(lines.end(), results.remarks.begin(), results.remarks.end());
  for (const std::string& warning : results.warnings) lines.push_back("Warning: " + warning);
  return lines;
}

std::vector<std::string> summary_of(const Results& results) {
  std::vector<std::string> lines = findings_of(results);
  lines.push_back(breakdown(results));
  if (results.earlier_file)
    lines.push_back("The earlier results are kept in " + results.earlier_file->string());
  if (results.file) lines.push_back("Wrote " + results.file->string());
  if (results.file && results.run.kind == RunKind::tune &&
      results.stop_reason == StopReason::interrupted) {
    lines.emplace_back("The same command resumes this run");
  }
  return lines;
}

}  // namespace hiptune
