#include "backends/cpu/cpu_device.hpp"

namespace hiptune {

std::vector<Target> list_devices() { return {cpu_target()}; }

std::unique_ptr<Device> open_device(int /*index*/) { return open_cpu_device(); }

}  // namespace hiptune
