// Measures a kernel's energy with a counter that moves far more rarely than the kernel runs.
#pragma once

#include "backends/device.hpp"
#include "hiptune/trial.hpp"

namespace hiptune {

struct EnergyRequest {
  std::function<void()> launch;
  /// The approximate time of one launch.
  double launch_ms = 0;
  /// The measurement lasts at least this long.
  double seconds = 0;
  /// Called every few milliseconds, to show that the device is still at work.
  std::function<void()> on_batch;
};

/// Keeps the device busy from one step of its counter to a later one. Returns nothing where the
/// counter stands still.
std::optional<Energy> measure_energy(Device& device, const EnergyRequest& request);

}  // namespace hiptune
