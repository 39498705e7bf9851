// Checks and times configurations on one device.
#pragma once

#include <functional>

#include "measure/checker.hpp"
#include "measure/clocks.hpp"
#include "model/measurement.hpp"
#include "support/clock.hpp"
#include "support/trace.hpp"

namespace hiptune {

/// Returns the device memory that a search needs at least.
double footprint(const EvaluatorSetup& setup);
/// Throws InputError where the buffers would take more memory than the device has.
void require_room(const EvaluatorSetup& setup);

/// A DeviceError that leaves a method belongs to the step that was last announced.
class Evaluator {
 public:
  using Announce = std::function<void(const Step&)>;

  /// Makes the data and runs the reference. Throws InputError where too little memory is free.
  Evaluator(Device& device, EvaluatorSetup setup, SpanSink& spans, Announce announce,
            ClockWarmer& clocks, CallBack call_back);

  bool times() const { return !setup_.untimed; }
  const std::optional<Timing>& reference_timing() const { return reference_timing_; }

  /// Says which of the reference's results prove little.
  std::vector<std::string> warnings();
  bool reference_writes_nothing() { return checker_->tuned_key().writes_nothing(); }
  /// Counts what the reference changes on the usual data at the tuned size.
  std::uint64_t elements_written();

  /// Checks and audits a candidate, and times nothing.
  Measurement check(const Candidate& candidate, Audit audit);

  /// `best_ms`, the best time so far, decides how many samples a configuration deserves.
  Measurement measure(const Candidate& candidate, std::optional<double> best_ms, Audit audit,
                      AuditWhen when);
  /// Checks and audits several, and times them side by side, a sample of each in turn. Where one
  /// fails, the others may have no timing.
  std::vector<Measurement> race(const std::vector<Candidate>& candidates,
                                const std::vector<Audit>& audits, double gpu_seconds);

  /// Returns the GB/s, read and written, of a copy within the device.
  double copy_rate(std::uint64_t bytes);

 private:
  void time_reference();
  LoadedCandidate load(const Candidate& candidate, std::size_t index);
  Stopwatch::Enqueue warm_up(const LoadedCandidate& loaded, int calls);
  void take_sample(LoadedCandidate& loaded, const Stopwatch::Enqueue& batch, bool poisons_outputs);
  bool check_shows_it_hopeless(const LoadedCandidate& loaded, std::optional<double> best_ms) const;
  void take_samples(LoadedCandidate& loaded, std::optional<double> best_ms);
  std::optional<Energy> energy_of(const LoadedCandidate& loaded, double ms, double seconds);
  Measurement check_sample(const LoadedCandidate& loaded, DataSet set, bool had_poison);
  bool deserves_audit(double ms, std::optional<double> best_ms, AuditWhen when) const;
  bool race_one_round(std::vector<LoadedCandidate>& all_loaded, int round,
                      std::vector<Measurement>& results);
  Stopwatch::Enqueue enqueuer(std::vector<Call> calls) const;

  Device& device_;
  EvaluatorSetup setup_;
  SpanSink& spans_;
  Announce announce_;
  UtilityKernels utilities_;
  Stopwatch stopwatch_;
  std::optional<Checker> checker_;
  std::optional<Timing> reference_timing_;
  Clock::time_point start_ = Clock::now();
  double audit_seconds_ = 0;
};

}  // namespace hiptune
