#include "engine/scheduler.hpp"

#include <algorithm>

#include "engine/drift.hpp"
#include "engine/final_round.hpp"
#include "engine/interrupt.hpp"

namespace hiptune {
namespace {

constexpr double kSecondsBetweenBaselines = 5;

/// How many may be asked for and not yet answered. A long queue bridges the device's pauses, but a
/// model that chooses far ahead chooses on old knowledge.
std::size_t backlog_for(StrategyKind strategy, std::size_t threads, std::size_t devices) {
  return (strategy == StrategyKind::model ? threads + threads / 4 : 8 * threads) + 2 * devices;
}

}  // namespace

Scheduler::Scheduler(Pipeline& pipeline, Ledger& ledger, Strategy& strategy, const SearchPlan& plan)
    : pipeline_(pipeline),
      ledger_(ledger),
      strategy_(strategy),
      plan_(plan),
      backlog_(backlog_for(plan.strategy, pipeline.pool().size(), pipeline.meters().size())),
      // On the cpu backend the compilers share the cores, so times drift by design.
      watches_drift_(pipeline.instance().target().backend != Backend::cpu) {
  for (Meter* meter : pipeline.meters()) stations_.push_back({meter, {}, {}});
  const ScopedTimer timer(pipeline_.trace(), Activity::search);
  for (const Trial& trial : ledger_.results().trials) {
    strategy_.tell(pipeline_.instance().space().find(trial.parameters).value(), trial);
  }
}

StopReason Scheduler::run(Clock::time_point start) {
  for (;;) {
    if (pipeline_.prepared()) {
      if (!std::exchange(announced_, true)) ledger_.add_reference(pipeline_.reference());
      for (Station& station : stations_) {
        take_verdict(station);
        note_if_overdue(station);
      }
      const std::optional<StopReason> stop = early_stop(start);
      if (!stop) feed_devices();
      const bool device_busy = measuring() > 0 || (baseline_ && baseline_->on_device);
      if (stop && !device_busy) return *stop;
      if (!stop && feed_compilers()) continue;
      if (in_flight() == 0 && !device_busy) {
        const auto tried = static_cast<double>(ledger_.results().trials.size());
        return exhausted_ || tried == pipeline_.instance().space().size() ? StopReason::exhausted
                                                                          : StopReason::budget;
      }
    } else {
      feed_compilers();
    }
    ledger_.observer().on_tick(ledger_.results());
    pipeline_.advance();
  }
}

std::size_t Scheduler::measuring() const {
  return std::ranges::count_if(stations_,
                               [](const Station& station) { return station.entry.has_value(); });
}

std::optional<StopReason> Scheduler::early_stop(Clock::time_point start) const {
  // However short the time, a run that tried nothing would be of no use.
  if (ledger_.results().trials.empty()) return std::nullopt;
  if (plan_.time_limit_s && seconds_since(start) >= *plan_.time_limit_s) {
    return StopReason::time_limit;
  }
  if (plan_.stops_when_converged && strategy_.converged()) return StopReason::converged;
  return std::nullopt;
}

/// Returns whether it began any.
bool Scheduler::feed_compilers() {
  throw_if_interrupted();
  const auto left = [](std::size_t limit, std::size_t used) {
    return limit - std::min(limit, used);
  };
  const std::size_t count = std::min(
      {pipeline_.pool().vacancies(), left(backlog_, in_flight()),
       left(plan_.budget.value_or(SIZE_MAX), ledger_.results().trials.size() + in_flight())});
  if (count == 0 || exhausted_) return false;
  std::vector<Config> batch;
  {
    const ScopedTimer timer(pipeline_.trace(), Activity::search);
    batch = strategy_.ask(count);
  }
  exhausted_ = batch.size() < count;
  for (Config& config : batch) pipeline_.begin(std::move(config));
  return !batch.empty();
}

void Scheduler::feed_devices() {
  for (Station& station : stations_) feed(station);
  if (!stations_.empty()) return;
  while (std::optional<Entry> entry = pipeline_.take()) record(std::move(*entry));
}

void Scheduler::feed(Station& station) {
  while (station.meter->idle()) {
    if (baseline_ && baseline_->station == &station &&
        seconds_since(baseline_->timed_at) > kSecondsBetweenBaselines) {
      baseline_->on_device = true;
      station.meter->submit({{baseline_->candidate}, false, std::nullopt});
      return;
    }
    std::optional<Entry> entry = pipeline_.take();
    if (!entry) return;
    if (entry->trial.status != Status::ok) {
      record(std::move(*entry));
    } else if (const Trial* twin = ledger_.twin_of(entry->trial)) {
      apply({twin->status, twin->message, twin->timing, {}}, entry->trial);
      entry->trial.duplicate = true;
      entry->trial.device = twin->device;
      record(std::move(*entry));
    } else {
      ledger_.launching(entry->trial);
      entry->trial.device = station.meter->label();
      station.meter->submit({{entry->candidate}, false, ledger_.best_ms()});
      station.entry = std::move(entry);
      station.since = Clock::now();
    }
  }
}

void Scheduler::take_verdict(Station& station) {
  const std::optional<Measured> verdicts = station.meter->take();
  if (!verdicts) return;
  const Measurement& measurement = verdicts->measurements.front().value();
  if (!station.entry) return judge_baseline(measurement);
  if (measurement.timing) {
    const double seconds = station.since ? seconds_since(*station.since) : overdue_after();
    longest_measurement_s_ = std::max(longest_measurement_s_, seconds);
  }
  station.since.reset();
  apply(measurement, station.entry->trial);
  record(*std::exchange(station.entry, std::nullopt), &station);
}

double Scheduler::overdue_after() const {
  constexpr double kLeastSeconds = 0.5;
  constexpr double kFactor = 10;
  return std::max(kLeastSeconds, kFactor * longest_measurement_s_);
}

/// A second entry in the journal makes a configuration the suspect if the tuner is now killed.
void Scheduler::note_if_overdue(Station& station) {
  // Until one has been timed, there is nothing to be slower than.
  if (longest_measurement_s_ == 0 || !station.since ||
      seconds_since(*station.since) < overdue_after())
    return;
  station.since.reset();
  ledger_.launching(station.entry->trial);
}

void Scheduler::judge_baseline(const Measurement& measurement) {
  baseline_->on_device = false;
  baseline_->timed_at = Clock::now();
  const Timing first = ledger_.results().trials[baseline_->trial].timing.value();
  if (!measurement.timing) {
    ledger_.overrule(baseline_->trial, measurement);
    baseline_.reset();
  } else if (std::optional<std::string> drift = drift_between(first, *measurement.timing)) {
    ledger_.warn(std::move(*drift));
    watches_drift_ = false;
    baseline_.reset();
  }
}

void Scheduler::record(Entry entry, const Station* station) {
  const std::vector<Trial>& trials = ledger_.results().trials;
  ledger_.add(std::move(entry.trial));
  const Trial& trial = trials.back();
  {
    const ScopedTimer timer(pipeline_.trace(), Activity::search);
    strategy_.tell(entry.config, trial);
  }
  if (!trial.timing || trial.duplicate) return;
  if (watches_drift_ && !baseline_)
    baseline_ = {trials.size() - 1, entry.candidate, station, Clock::now()};
  leaders_.emplace(trials.size() - 1, std::move(entry.candidate));
  if (leaders_.size() <= kMostFinalists) return;
  leaders_.erase(std::max_element(leaders_.begin(), leaders_.end(), [&](auto& a, auto& b) {
    return trials[a.first].time_ms().value_or(HUGE_VAL) <
           trials[b.first].time_ms().value_or(HUGE_VAL);
  }));
}

}  // namespace hiptune
