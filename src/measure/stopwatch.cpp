#include "measure/stopwatch.hpp"

#include "support/clock.hpp"

namespace hiptune {
namespace {

/// Holds the device's queue for a scope, so that the host's time to fill it is not measured.
class Gate {
 public:
  Gate(UtilityKernels& utilities, HostFlag* flag) : flag_(flag) {
    if (flag_ == nullptr) return;
    flag_->set(0);
    utilities.gate(*flag_);
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    if (flag_ != nullptr) flag_->set(1);
  }

 private:
  HostFlag* flag_;
};

}  // namespace

std::uint64_t Stopwatch::footprint(const Target& target, const TimingMethod& method) {
  // Twice the cache, since its replacement is not strictly by age.
  return method.cache == CacheState::cold ? 2 * target.last_level_cache_bytes : 0;
}

Stopwatch::Stopwatch(UtilityKernels& utilities, const Target& target, const TimingMethod& method)
    : utilities_(utilities), method_(method), flush_bytes_(footprint(target, method)) {
  if (flush_bytes_ == 0) return;
  flush_zeros_ = utilities.device().allocate(flush_bytes_);
  utilities.device().set(flush_zeros_->address(), 0, flush_bytes_);
}

Stopwatch::Enqueue Stopwatch::batch(const Enqueue& once) const {
  Enqueue all = [once, count = method_.iters_inner] {
    for (int i = 0; i < count; ++i) once();
  };
  if (method_.timer != TimerKind::graph) return all;
  Enqueue replay = utilities_.device().capture(all);
  // The first replay uploads the graph.
  replay();
  utilities_.device().synchronize();
  return replay;
}

double Stopwatch::sample(const Enqueue& batch) {
  if (flush_zeros_) utilities_.flush_cache(flush_zeros_->address(), flush_bytes_);
  return time(batch) / method_.iters_inner;
}

double Stopwatch::time(const Enqueue& work) {
  Device& device = utilities_.device();
  if (method_.timer == TimerKind::host) {
    device.synchronize();
    const Clock::time_point start = Clock::now();
    work();
    device.synchronize();
    return milliseconds_since(start);
  }
  // Pinning host memory takes milliseconds, which a check that times nothing is spared.
  if (!gate_flag_) gate_flag_ = device.allocate_flag();
  {
    const Gate gate(utilities_, gate_flag_.get());
    device.mark(Mark::start);
    work();
    device.mark(Mark::stop);
  }
  device.synchronize();
  return device.elapsed_ms();
}

}  // namespace hiptune
