#pragma once

#include "measure/stopwatch.hpp"
#include "support/clock.hpp"

namespace hiptune {

/// An idle GPU is slow until it has worked for about 100 ms. The first configurations would look
/// worse than they are, and might miss the final round.
class ClockWarmer {
 public:
  /// Keeps the device busy for that long, or until it is as fast as after the last time.
  void warm_up(UtilityKernels& utilities, Stopwatch& stopwatch);
  void note_work() { last_work_ = Clock::now(); }

 private:
  std::optional<Clock::time_point> last_work_;
  std::optional<double> warm_probe_ms_;
};

}  // namespace hiptune
