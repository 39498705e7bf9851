#include "measure/energy.hpp"

#include <cmath>

#include "support/clock.hpp"

namespace hiptune {

std::optional<Energy> measure_energy(Device& device, const EnergyRequest& request) {
  constexpr double kBatchMilliseconds = 5;
  constexpr double kLongestStepSeconds = 3;
  const int batch = static_cast<int>(std::ceil(kBatchMilliseconds / request.launch_ms));
  double launches = 0;
  double joules = device.joules();
  const auto run_until_counter_moves = [&] {
    const Clock::time_point since = Clock::now();
    for (const double before = joules; joules == before; launches += batch) {
      if (seconds_since(since) > kLongestStepSeconds + 2e-3 * request.launch_ms) return false;
      request.on_batch();
      for (int i = 0; i < batch; ++i) request.launch();
      // The reading takes milliseconds, in which the device must not fall idle.
      joules = device.joules();
      device.synchronize();
    }
    return true;
  };
  if (!run_until_counter_moves()) return std::nullopt;
  const double first_joules = joules;
  const Clock::time_point start = Clock::now();
  launches = 0;
  while (seconds_since(start) < request.seconds) {
    if (!run_until_counter_moves()) return std::nullopt;
  }
  return Energy{.joules_per_launch = (joules - first_joules) / launches,
                .watts = (joules - first_joules) / seconds_since(start)};
}

}  // namespace hiptune
