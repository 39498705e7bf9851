#pragma once

#include <functional>

#include "measure/measurement.hpp"
#include "measure/stopwatch.hpp"
#include "measure/testbed.hpp"
#include "support/trace.hpp"

namespace hiptune {

/// Throws InputError where the buffers would take more memory than the device has.
void require_room(const BenchSetup& setup);

/// Verifies and times configurations on one device. A DeviceError that leaves a method belongs to
/// the step that was last announced.
class Bench {
 public:
  using Announce = std::function<void(const Step&)>;

  /// Makes the data and runs the reference. Throws InputError where too little memory is free.
  Bench(Device& device, BenchSetup setup, SpanSink& spans, Announce announce);

  const std::optional<Timing>& reference_timing() const { return reference_timing_; }

  /// `best_ms`, the best time so far, decides how many samples a configuration deserves.
  Measurement measure(const Candidate& candidate, std::optional<double> best_ms);
  /// Times several side by side, a sample of each in turn, and checks them before and after.
  std::vector<Measurement> race(const std::vector<Candidate>& candidates);

  /// The GB/s, read and written, of a copy within the device.
  double copy_rate(std::uint64_t bytes);

 private:
  struct Entrant {
    std::size_t index;
    const Candidate* candidate;
    LoadedProgram program;
    std::vector<double> samples;
  };

  void prepare_case(std::size_t test_case);
  Entrant enter(const Candidate& candidate, std::size_t index);
  std::optional<std::string> check_case(const Entrant& entrant, std::size_t test_case);
  std::optional<std::string> check(const Entrant& entrant);
  Stopwatch::Enqueue warm_up(const Entrant& entrant, int calls);
  void take_sample(Entrant& entrant, const Stopwatch::Enqueue& batch);
  Stopwatch::Enqueue enqueuer(std::vector<Call> calls) const;

  Device& device_;
  BenchSetup setup_;
  SpanSink& spans_;
  Announce announce_;
  Toolkit toolkit_;
  Stopwatch stopwatch_;
  /// For each case, one or more sets of data.
  std::vector<std::vector<Testbed>> testbeds_;
  std::optional<Timing> reference_timing_;
};

}  // namespace hiptune
