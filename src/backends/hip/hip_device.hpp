// What the device of the HIP backends shares with their application runtime.
#pragma once

#include "backends/hip/runtime.hpp"

namespace hiptune {

inline void check(hipError_t result, std::string_view call) {
  if (result == hipSuccess) return;
  vendor::forget_last_error();
  call = call.substr(0, call.find('('));
  if (result == hipErrorOutOfMemory)
    throw OutOfDeviceMemory(fmt::format("{}: out of memory", call));
  throw DeviceError(fmt::format("{}: {}", call, hipGetErrorString(result)));
}
#define HIP_CHECK(call) check(call, #call)

/// The device queues its work on a stream that someone else owns, and cannot time it.
std::unique_ptr<Device> device_on_stream(hipStream_t stream);

}  // namespace hiptune
