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

struct ChosenDevice {
  std::unique_ptr<Meter> meter;
  Target target;
};

/// Throws InputError where the device does not exist, and Error where the backend does not work.
ChosenDevice choose_device(const DeviceChoice& choice, std::optional<double> launch_timeout_s,
                           Workplace& workplace);

}  // namespace hiptune
