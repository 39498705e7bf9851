// A GPU's energy counter, from NVML or AMD SMI. hiptune only reads it, and sets no clock or limit.
#pragma once

#include "backends/hip/library.hpp"
#include "support/text.hpp"

namespace hiptune {

// Both return a function that gives the joules so far, and throw DeviceError where they cannot.
#ifdef HIPTUNE_NVIDIA

inline std::function<double()> open_energy_counter(const std::string& pci_address) {
  const VendorLibrary nvml("libnvidia-ml.so.1");
  nvml.call(LibraryFunction<int()>{"nvmlInit_v2"});
  void* device = nullptr;
  nvml.call(LibraryFunction<int(const char*, void**)>{"nvmlDeviceGetHandleByPciBusId_v2"},
            pci_address.c_str(), &device);
  return [nvml, device] {
    std::uint64_t millijoules = 0;
    nvml.call(LibraryFunction<int(void*, std::uint64_t*)>{"nvmlDeviceGetTotalEnergyConsumption"},
              device, &millijoules);
    return 1e-3 * static_cast<double>(millijoules);
  };
}

#else

/// ROCm's wheels have the library only under a name with a number.
inline VendorLibrary open_amd_smi() {
  for (int version = 40; version >= 23; --version) {
    const std::string name = fmt::format("libamd_smi.so.{}", version);
    if (::dlopen(name.c_str(), RTLD_NOW) != nullptr) return VendorLibrary(name);
  }
  return VendorLibrary("libamd_smi.so");
}

inline std::function<double()> open_energy_counter(const std::string& pci_address) {
  constexpr std::uint64_t kAmdGpus = 2;
  const VendorLibrary smi = open_amd_smi();
  smi.call(LibraryFunction<int(std::uint64_t)>{"amdsmi_init"}, kAmdGpus);
  // An address is domain:bus:device.function, and the last three have 8, 5 and 3 bits.
  const auto field = [](std::string_view text) {
    return std::stoull(std::string(text), nullptr, 16);
  };
  const std::vector<std::string_view> parts = split(pci_address, ':');
  const std::uint64_t packed = field(parts.at(0)) << 16 | field(parts.at(1)) << 8 |
                               field(parts.at(2)) << 3 | field(split(parts.at(2), '.').at(1));
  void* device = nullptr;
  smi.call(LibraryFunction<int(std::uint64_t, void**)>{"amdsmi_get_processor_handle_from_bdf"},
           packed, &device);
  return [smi, device] {
    std::uint64_t count = 0;
    float microjoules_per_count = 0;
    std::uint64_t timestamp = 0;
    smi.call(
        LibraryFunction<int(void*, std::uint64_t*, float*, std::uint64_t*)>{
            "amdsmi_get_energy_count"},
        device, &count, &microjoules_per_count, &timestamp);
    return 1e-6 * microjoules_per_count * static_cast<double>(count);
  };
}

#endif

}  // namespace hiptune
