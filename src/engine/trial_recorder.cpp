#include "engine/trial_recorder.hpp"

#include <cmath>

#include "engine/metrics.hpp"

namespace hiptune {

void apply(const Measurement& measurement, Trial& trial) {
  trial.status = measurement.status;
  trial.message = measurement.message;
  trial.log = measurement.log;
  trial.audited = measurement.audited;
  const std::optional<Timing> earlier = std::exchange(trial.timing, std::nullopt);
  if (measurement.status == Status::ok) trial.timing = measurement.timing;
  if (measurement.fails_only_on_wider_data)
    trial.withheld_timing = earlier ? earlier : measurement.timing;
}

std::string wider_data_warning(const Trial& example) {
  return fmt::format(
      "no configuration passed on data beyond the usual range, so those that failed only there "
      "count as right. For example, {}: {}",
      describe(example.parameters), example.message);
}

Trial without_wider_data(Trial trial) {
  if (!trial.withheld_timing) return trial;
  apply({.timing = std::exchange(trial.withheld_timing, std::nullopt), .audited = true}, trial);
  return trial;
}

TrialRecorder::TrialRecorder(Results& results, std::vector<Metric> metrics, Observer& observer)
    : results_(results), metrics_(std::move(metrics)), observer_(observer) {
  for (std::size_t i = 0; i < results_.trials.size(); ++i) index(i);
  if (!results_.trials.empty()) earlier_s_ = results_.trials.back().at_s.value_or(0);
}

void TrialRecorder::index(std::size_t trial) {
  Trial& added = results_.trials[trial];
  compute_metrics(metrics_, results_.run.sizes, added);
  if (!added.identity.empty()) by_identity_.emplace(added.identity, trial);
  if (added.timing) best_ms_ = std::min(added.timing->time, best_ms_.value_or(added.timing->time));
}

const Trial* TrialRecorder::twin_of(const Trial& trial) const {
  const auto found = by_identity_.find(trial.identity);
  return found == by_identity_.end() ? nullptr : &results_.trials[found->second];
}

void TrialRecorder::add_reference(std::optional<Trial> reference) {
  results_.reference = std::move(reference);
  if (results_.reference) observer_.on_reference(results_);
}

Trial TrialRecorder::retimed(std::size_t trial, const Timing& timing) const {
  Trial copy = results_.trials[trial];
  copy.timing = timing;
  compute_metrics(metrics_, results_.run.sizes, copy);
  return copy;
}

void TrialRecorder::add(Trial trial) {
  trial.at_s = std::round(1e3 * (earlier_s_ + seconds_since(start_))) / 1e3;
  results_.trials.push_back(std::move(trial));
  index(results_.trials.size() - 1);
  observer_.on_trial(results_);
}

void TrialRecorder::set_energy(std::size_t trial, const Energy& energy) {
  for (std::size_t i = 0; i < results_.trials.size(); ++i) {
    Trial& twin = results_.trials[i];
    if (!twin.timing || twin.identity != results_.trials[trial].identity) continue;
    twin.timing->energy = energy;
    index(i);
  }
}

void TrialRecorder::mark_audited(std::size_t trial) {
  const std::string identity = results_.trials[trial].identity;
  for (Trial& twin : results_.trials) {
    if (&twin == &results_.trials[trial] || (!identity.empty() && twin.identity == identity))
      twin.audited = true;
  }
}

/// The journal does not hear of this, so that a resumed run may still find one that passes all.
bool TrialRecorder::ignore_wider_data() {
  const auto first = std::ranges::find_if(
      results_.trials, [](const Trial& trial) { return trial.withheld_timing.has_value(); });
  if (first == results_.trials.end()) return false;
  evidence().forgives_wider_data = true;
  warn_of_check(wider_data_warning(*first));
  for (std::size_t i = 0; i < results_.trials.size(); ++i) {
    results_.trials[i] = without_wider_data(std::move(results_.trials[i]));
    index(i);
  }
  return true;
}

void TrialRecorder::set_baseline(const std::optional<Assignment>& baseline,
                                 const std::vector<std::string>& failures) {
  if (results_.run.verified || results_.run.kind != RunKind::tune) return;
  results_.run.default_configuration = baseline;
  evidence().judge = baseline ? Judge::baseline : Judge::none;
  evidence().judge_identity = describe(baseline.value_or(Assignment{}));
  if (failures.empty()) return;
  warn(fmt::format("the baseline cannot run, so the results were compared with {}. {}",
                   baseline ? "those of " + describe(*baseline) : "nothing", failures[0]));
}

void TrialRecorder::overrule(std::size_t trial, const Measurement& measurement) {
  const std::string identity = results_.trials[trial].identity;
  best_ms_.reset();
  std::vector<std::size_t> revised;
  for (std::size_t i = 0; i < results_.trials.size(); ++i) {
    Trial& other = results_.trials[i];
    if (i == trial || (!identity.empty() && other.identity == identity)) {
      apply(measurement, other);
      revised.push_back(i);
    }
    index(i);
  }
  warn(fmt::format("{} passed at first and then failed, so it cannot win: {}",
                   describe(results_.trials[trial].parameters), measurement.message));
  for (const std::size_t i : revised) observer_.on_revision(results_.trials[i]);
}

}  // namespace hiptune
