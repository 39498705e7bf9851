#pragma once

#include "hiptune/timing_method.hpp"
#include "measure/utility_kernels.hpp"

namespace hiptune {

/// Takes single samples by one timing method.
class Stopwatch {
 public:
  using Enqueue = std::function<void()>;

  static std::uint64_t footprint(const Target& target, const TimingMethod& method);

  Stopwatch(UtilityKernels& utilities, const Target& target, const TimingMethod& method);

  /// What one sample queues: `iters_inner` runs of `once`, as a graph if the method says so.
  Enqueue batch(const Enqueue& once) const;
  /// The milliseconds of one run, as the mean over the batch.
  double sample(const Enqueue& batch);
  /// The milliseconds of any work, by the method's timer and without a flush.
  double time(const Enqueue& work);

 private:
  UtilityKernels& utilities_;
  TimingMethod method_;
  std::uint64_t flush_bytes_;
  std::unique_ptr<Allocation> flush_zeros_;
  std::unique_ptr<HostFlag> gate_flag_;
};

}  // namespace hiptune
