#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/meter.hpp"

namespace hiptune {

struct BackendSurvey {
  Backend backend = Backend::cpu;
  std::vector<Target> devices;
  /// Why it has none.
  std::string reason;
};

std::vector<BackendSurvey> survey_backends();

struct ChosenDevices {
  /// One for each device, all of one model.
  Meters meters;
  Target target;
};

/// Throws InputError where a device does not exist or models differ, and Error where the backend
/// does not work.
ChosenDevices choose_devices(const DeviceChoice& choice, std::optional<double> launch_timeout_s,
                             Workplace& workplace);

}  // namespace hiptune
