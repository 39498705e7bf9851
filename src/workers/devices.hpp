// Finds the devices of a machine or a job, and gives each a measuring worker.
#pragma once

#include "hiptune/session.hpp"
#include "workers/device_worker.hpp"

namespace hiptune {

struct ChosenDevices {
  /// There is one per device, and all devices are of one model.
  DeviceWorkers workers;
  Target target;
};

/// Throws InputError where a device does not exist or models differ, and Error where the backend
/// does not work.
ChosenDevices choose_devices(const SessionOptions& options, WorkerContext& context);

}  // namespace hiptune
