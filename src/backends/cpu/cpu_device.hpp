#pragma once

#include "backends/device.hpp"

namespace hiptune {

Target cpu_target();

/// Really executes kernels, so it proves them right. Its times say nothing about a GPU.
std::unique_ptr<Device> open_cpu_device();

}  // namespace hiptune
