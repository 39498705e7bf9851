// The device that kernels are built for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hiptune/names.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// A session prefers them in this order.
enum class Backend { amd, nvidia, cpu };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Backend>{"amd", "nvidia", "cpu"};

/// What all devices of one backend can do. Code asks this rather than which vendor made a device.
struct Capabilities {
  /// The cpu backend is no GPU: it shares its cores with the compilers, runs one thread at a time,
  /// and has times that say nothing about a GPU.
  bool is_gpu = true;
  std::array<std::int64_t, 3> max_blocks_along{INT32_MAX, INT32_MAX, INT32_MAX};
  /// The limit on grid times block along any one axis.
  std::optional<std::int64_t> max_threads_along = {};
  std::optional<std::int64_t> max_block_depth = {};
  std::optional<std::int64_t> max_registers_per_block = {};
  bool has_cooperative_launch = true;
  bool has_clusters = false;
  bool has_textures = true;
  /// Set if the compiler reports each kernel's own static shared memory, and not just their mean.
  bool knows_shared_bytes_per_kernel = true;
  std::string_view vendor = {};
  /// The vendor's libraries. Empty where there are none.
  std::string_view blas_library = {};
  std::string_view sparse_library = {};
  /// The build needs this to make the backend's workers.
  std::string_view toolkit = {};
  /// Set if a part of a device can appear under the name of the whole.
  bool has_partitions = false;
  /// The PCI bus knows the vendor by this number.
  std::string_view pci_vendor = {};
};

HIPTUNE_EXPORT const Capabilities& capabilities_of(Backend backend);

/// A device, which need not be present.
struct Target {
  Backend backend = Backend::cpu;
  std::string name = {};
  std::string architecture = {};
  int wave_size = 32;
  int compute_units = 1;
  int max_threads_per_block = 1024;
  std::int64_t max_shared_bytes = 65'536;
  std::int64_t memory_bytes = 0;
  std::int64_t last_level_cache_bytes = 0;
  int clock_mhz = 0;
  std::string driver = {};
  /// Its PCI address, which tells the devices of one machine apart.
  std::string address = {};
  /// Tells apart the MIG instances of one card, which share its address. Empty on AMD.
  std::string uuid = {};

  const Capabilities& capabilities() const { return capabilities_of(backend); }
  bool is_gpu() const { return capabilities().is_gpu; }
};

/// Returns a typical device of an architecture such as "gfx90a" or "sm_90". Throws an InputError
/// that starts with `where` for a name of another form.
HIPTUNE_EXPORT Target target_for_architecture(std::string_view architecture,
                                              std::string_view where = "architecture");

}  // namespace hiptune
