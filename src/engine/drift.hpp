// Notices that a device's speed has changed.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string>

#include "measure/statistics.hpp"

namespace hiptune {

/// Returns a warning where one kernel's time has changed in the course of a run.
inline std::optional<std::string> drift_between(const Timing& first, const Timing& now) {
  constexpr double kShare = 0.05;
  // Timers jitter by about this much, however short the kernel.
  constexpr double kLeastMilliseconds = 0.002;
  const double change = now.time - first.time;
  if (std::abs(change) < std::max(kShare * first.time, kLeastMilliseconds) || is_tie(first, now)) {
    return std::nullopt;
  }
  return fmt::format(
      "the device's speed drifted: one kernel's time changed by {:+.0f}% during the search. Is the "
      "device shared or throttled? The final round is fair, but may have missed a contender",
      100 * change / first.time);
}

}  // namespace hiptune
