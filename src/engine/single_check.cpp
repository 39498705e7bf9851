#include "engine/single_check.hpp"

#include "engine/observer_list.hpp"
#include "engine/run_evidence.hpp"
#include "engine/search_run.hpp"

namespace hiptune {
namespace {

SingleCheck run_check(Pipeline& pipeline, const Options& options) {
  const auto wait = [&] {
    constexpr double kSecondsPerTick = 0.1;
    if (options.stop.stop_requested()) throw Interrupted();
    ObserverList(options.observers).on_tick({});
    pipeline.advance(kSecondsPerTick);
  };
  const Instance& instance = pipeline.instance();
  pipeline.prepare(instance, options, Task::check);
  pipeline.begin(instance.space().after({}).value());
  std::optional<PendingTrial> entry;
  while (!pipeline.prepared() || !(entry = pipeline.take())) wait();

  DeviceWorker& device = *pipeline.devices()[0];
  SingleCheck check{.trial = entry->trial, .evidence = evidence_of(instance.problem())};
  if (const std::optional<Assignment> baseline = pipeline.baseline()) {
    check.evidence.judge = Judge::baseline;
    check.evidence.judge_identity = describe(*baseline);
  }
  check.evidence.included_files = hashes_of(pipeline.included_files());
  check.evidence.wrote_nothing = device.prepared()->reference_writes_nothing;
  if (instance.problem().warns) check.evidence.warnings = device.prepared()->warnings;
  if (check.trial.status != Status::ok) return check;

  device.submit({.kind = MeasureRequest::Kind::check,
                 .candidates = {std::move(entry->candidate)},
                 .audits = {Audit::whole}});
  std::optional<MeasureReply> reply;
  while (!(reply = device.take())) wait();
  const Measurement& verdict = reply->measurements.front().value();
  apply(verdict, check.trial);
  check.fails_only_on_wider_data = verdict.fails_only_on_wider_data;
  return check;
}

}  // namespace

SingleCheck check_once(SessionState& session, const Instance& instance, const Options& options) {
  const ChosenDevices& devices = session.devices(options.stop);
  Pipeline pipeline(instance, session, pointers_to(devices.workers), options.stop);
  const std::unique_ptr<Pipeline, void (*)(Pipeline*)> release(
      &pipeline, [](Pipeline* used) { used->release(); });
  return run_check(pipeline, options);
}

}  // namespace hiptune
