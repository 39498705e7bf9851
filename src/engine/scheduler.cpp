#include "engine/scheduler.hpp"

#include <algorithm>

#include "engine/drift.hpp"
#include "engine/final_round.hpp"

namespace hiptune {
namespace {

constexpr double kSecondsBetweenProbes = 5;

/// Returns how many may be asked for and not yet answered. A long queue bridges the device's
/// pauses, but a model that chooses far ahead chooses on old knowledge.
std::size_t backlog_for(StrategyKind strategy, std::size_t threads, std::size_t devices) {
  return (strategy == StrategyKind::model ? threads + threads / 4 : 8 * threads) + 2 * devices;
}

}  // namespace

Scheduler::Scheduler(Pipeline& pipeline, TrialRecorder& recorder, Strategy& strategy,
                     const SearchPlan& plan, std::shared_ptr<CodeHistory> history,
                     Clock::time_point start)
    : pipeline_(pipeline),
      recorder_(recorder),
      strategy_(strategy),
      plan_(plan),
      history_(std::move(history)),
      start_(start),
      backlog_(backlog_for(plan.strategy, pipeline.pool().size(), pipeline.devices().size())),
      // On the cpu backend the compilers share the cores, so times drift by design.
      watches_drift_(pipeline.instance().target().is_gpu()) {
  for (DeviceWorker* device : pipeline.devices()) slots_.push_back({.device = device});
  const ScopedTimer timer(pipeline_.trace(), Activity::search);
  for (const Trial& trial : recorder_.results().trials) {
    tell_strategy(pipeline_.instance().space().find(trial.parameters).value(), trial);
  }
}

/// If no trial has passed yet, the strategy gets the times of trials that failed only on wider
/// data, so that it has something to learn from.
void Scheduler::tell_strategy(const Config& config, const Trial& trial) {
  if (trial.withheld_timing && !recorder_.best_ms()) {
    strategy_.tell(config, without_wider_data(trial));
  } else {
    strategy_.tell(config, trial);
  }
}

void Scheduler::take_setup() {
  recorder_.add_reference(pipeline_.reference());
  if (slots_.empty()) return;
  const DeviceWorker& device = *slots_[0].device;
  recorder_.set_baseline(pipeline_.baseline(), pipeline_.baseline_failures());
  recorder_.evidence().wrote_nothing = device.prepared()->reference_writes_nothing;
  recorder_.evidence().elements_written = device.prepared()->elements_written;
  // In a launcher's call this may be meant, and there it only counts as no evidence.
  if (recorder_.evidence().wrote_nothing && !pipeline_.instance().problem().call)
    throw Error(
        "the reference writes nothing, so no configuration can be checked. Check the sizes, the "
        "scalars and the grid");
  if (!pipeline_.instance().problem().warns) return;
  for (const std::string& warning : device.prepared()->warnings) recorder_.warn_of_check(warning);
}

Scheduler::Progress Scheduler::step() {
  if (!pipeline_.prepared()) {
    feed_compilers();
    return {};
  }
  if (!std::exchange(announced_, true)) take_setup();
  for (DeviceSlot& slot : slots_) {
    take_verdict(slot);
    note_if_overdue(slot);
  }
  const std::optional<StopReason> stop = early_stop();
  if (!stop) feed_devices();
  const bool device_busy = measuring() > 0 || (probe_ && probe_->on_device);
  if (stop) return {.stop_reason = device_busy ? std::nullopt : stop};
  if (feed_compilers()) return {.has_more_at_once = true};
  if (in_flight() > 0 || device_busy) return {};
  const auto tried = static_cast<double>(recorder_.results().trials.size());
  const bool tried_all = exhausted_ || tried == pipeline_.instance().space().size();
  // The compiles that chose the compiler may still hold every worker.
  if (!tried_all && recorder_.results().trials.size() < plan_.budget.value_or(SIZE_MAX)) return {};
  return {.stop_reason = tried_all ? StopReason::exhausted : StopReason::budget};
}

std::size_t Scheduler::measuring() const {
  return std::ranges::count_if(slots_,
                               [](const DeviceSlot& slot) { return slot.entry.has_value(); });
}

std::optional<StopReason> Scheduler::early_stop() const {
  // However short the time, a run that tried nothing would be of no use.
  if (recorder_.results().trials.empty()) return std::nullopt;
  if (plan_.time_limit_s && seconds_since(start_) >= *plan_.time_limit_s) {
    return StopReason::time_limit;
  }
  if (plan_.stops_when_converged && strategy_.converged(0) &&
      (!plan_.awaits_all_picks || in_flight() == 0))
    return StopReason::converged;
  return std::nullopt;
}

/// Returns whether it began any.
bool Scheduler::feed_compilers() {
  const auto left = [](std::size_t limit, std::size_t used) {
    return limit - std::min(limit, used);
  };
  std::size_t count = std::min(
      {pipeline_.pool().vacancies(), left(backlog_, in_flight()),
       left(plan_.budget.value_or(SIZE_MAX), recorder_.results().trials.size() + in_flight())});
  while (count > 0 && plan_.stops_when_converged && plan_.awaits_all_picks &&
         strategy_.converged(in_flight() + count - 1))
    --count;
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
  for (DeviceSlot& slot : slots_) feed(slot);
  if (!slots_.empty()) return;
  while (std::optional<PendingTrial> entry = pipeline_.take()) record(std::move(*entry));
}

void Scheduler::feed(DeviceSlot& slot) {
  while (slot.device->idle()) {
    if (probe_ && probe_->slot == &slot &&
        seconds_since(probe_->timed_at) > kSecondsBetweenProbes) {
      probe_->on_device = true;
      slot.device->submit({.candidates = {probe_->candidate}, .audits = {Audit::none}});
      return;
    }
    std::optional<PendingTrial> entry = pipeline_.take();
    if (!entry) return;
    if (entry->trial.status != Status::ok) {
      record(std::move(*entry));
    } else if (const Trial* twin = recorder_.twin_of(entry->trial)) {
      apply({.status = twin->status,
             .message = twin->message,
             .timing = twin->timing,
             .audited = twin->audited},
            entry->trial);
      entry->trial.withheld_timing = twin->withheld_timing;
      entry->trial.duplicate = true;
      entry->trial.device = twin->device;
      record(std::move(*entry));
    } else {
      recorder_.launching(entry->trial);
      entry->trial.device = slot.device->label();
      slot.device->submit(request_for(*entry));
      slot.entry = std::move(entry);
      slot.since = Clock::now();
    }
  }
}

/// Code that has passed an audit at another size needs one here only if it may win. Checks that
/// would be the very same as then are left out.
MeasureRequest Scheduler::request_for(const PendingTrial& entry) const {
  MeasureRequest request{
      .candidates = {entry.candidate}, .best_ms = recorder_.best_ms(), .audits = {Audit::whole}};
  if (history_) {
    const CodeHistory::Audited earlier = history_->audit_of(entry.trial);
    const CodeHistory::Audited present = pipeline_.hashes_of_audit(entry.candidate);
    if (earlier.code == present.code) request.audit_when = AuditWhen::leading;
    if (earlier.other_sizes == present.other_sizes)
      std::ranges::fill(std::span(request.candidates[0].workloads).subspan(1), std::nullopt);
  }
  const std::optional<CallSetup>& call = pipeline_.instance().problem().call;
  if (call && std::ranges::count(call->judges.voters, entry.trial.parameters) > 0)
    request.audit_when = AuditWhen::always;
  return request;
}

void Scheduler::take_verdict(DeviceSlot& slot) {
  const std::optional<MeasureReply> verdicts = slot.device->take();
  if (!verdicts) return;
  const Measurement& measurement = verdicts->measurements.front().value();
  if (!slot.entry) return check_drift(measurement);
  if (measurement.timing) {
    const double seconds = slot.since ? seconds_since(*slot.since) : overdue_after();
    longest_measurement_s_ = std::max(longest_measurement_s_, seconds);
  }
  slot.since.reset();
  apply(measurement, slot.entry->trial);
  if (history_ && measurement.status == Status::ok) {
    const bool was_whole = measurement.audited && !slot.device->has_dropped_data();
    history_->add(
        slot.entry->trial,
        was_whole ? std::optional(pipeline_.hashes_of_audit(slot.entry->candidate)) : std::nullopt);
  }
  record(*std::exchange(slot.entry, std::nullopt), &slot);
}

double Scheduler::overdue_after() const {
  constexpr double kLeastSeconds = 0.5;
  constexpr double kFactor = 10;
  return std::max(kLeastSeconds, kFactor * longest_measurement_s_);
}

/// A second entry in the journal makes a configuration the suspect if the tuner is now killed.
void Scheduler::note_if_overdue(DeviceSlot& slot) {
  if (slot.since && slot.device->awaits_turn()) slot.since = Clock::now();
  // Until one has been timed, there is nothing to be slower than.
  if (longest_measurement_s_ == 0 || !slot.since || seconds_since(*slot.since) < overdue_after())
    return;
  slot.since.reset();
  recorder_.launching(slot.entry->trial);
}

void Scheduler::check_drift(const Measurement& measurement) {
  probe_->on_device = false;
  probe_->timed_at = Clock::now();
  const Timing first = recorder_.results().trials[probe_->trial].timing.value();
  if (!measurement.timing) {
    recorder_.overrule(probe_->trial, measurement);
    probe_.reset();
  } else if (std::optional<std::string> drift = drift_between(first, *measurement.timing)) {
    recorder_.warn(std::move(*drift));
    watches_drift_ = false;
    probe_.reset();
  }
}

void Scheduler::record(PendingTrial entry, const DeviceSlot* slot) {
  const std::vector<Trial>& trials = recorder_.results().trials;
  recorder_.add(std::move(entry.trial));
  const Trial& trial = trials.back();
  {
    const ScopedTimer timer(pipeline_.trace(), Activity::search);
    tell_strategy(entry.config, trial);
  }
  if (!trial.timing || trial.duplicate) return;
  if (watches_drift_ && !probe_) probe_ = {trials.size() - 1, entry.candidate, slot, Clock::now()};
  leaders_.emplace(trials.size() - 1, std::move(entry.candidate));
  if (leaders_.size() <= kMostFinalists) return;
  leaders_.erase(std::max_element(leaders_.begin(), leaders_.end(), [&](auto& a, auto& b) {
    return recorder_.objective().prefers(trials[a.first], trials[b.first]);
  }));
}

}  // namespace hiptune
