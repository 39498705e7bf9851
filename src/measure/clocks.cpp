#include "measure/clocks.hpp"

#include <cmath>

namespace hiptune {

void ClockWarmer::warm_up(UtilityKernels& utilities, Stopwatch& stopwatch) {
  constexpr double kSecondsStillWarm = 0.5;
  constexpr double kMilliseconds = 120;
  constexpr double kProbeNoise = 1.03;
  constexpr std::uint64_t kBytes = 16 * kMiB;
  if (last_work_ && seconds_since(*last_work_) < kSecondsStillWarm) return;
  const auto zeros = utilities.device().allocate(kBytes);
  utilities.device().set(zeros->address(), 0, kBytes);
  // Several launches per wait keep the device busy while the host wakes.
  const auto probe = [&] {
    for (int launch = 0; launch < 16; ++launch) utilities.flush_cache(zeros->address(), kBytes);
  };
  double least_ms = HUGE_VAL;
  for (const Clock::time_point start = Clock::now(); milliseconds_since(start) < kMilliseconds;) {
    least_ms = std::min(least_ms, stopwatch.time(probe));
    if (warm_probe_ms_ && least_ms <= kProbeNoise * *warm_probe_ms_) return;
  }
  warm_probe_ms_ = least_ms;
}

}  // namespace hiptune
