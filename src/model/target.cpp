#include "model/built_in_names.hpp"

#include <algorithm>
#include <cstdlib>

#include "model/element_layout.hpp"

namespace hiptune {
namespace {

constexpr std::int64_t kKiB = 1024;
constexpr int kTypicalComputeUnits = 104;

/// Returns the most that a block can opt into, by compute capability.
std::int64_t nvidia_shared_bytes(long capability) {
  if (capability < 80) return 64 * kKiB;
  if (capability == 80 || capability == 87) return 163 * kKiB;
  return capability >= 90 && capability < 120 ? 227 * kKiB : 99 * kKiB;
}

}  // namespace

const Capabilities& capabilities_of(Backend backend) {
  // In the order of Backend.
  static constexpr std::array kCapabilities{
      Capabilities{.max_blocks_along = {INT32_MAX, 65'536, 65'536},
                   .max_threads_along = UINT32_MAX,
                   .vendor = "AMD",
                   .blas_library = "rocBLAS",
                   .sparse_library = "rocSPARSE",
                   .toolkit = "HIP",
                   .has_partitions = true,
                   .pci_vendor = "0x1002"},
      Capabilities{.max_blocks_along = {INT32_MAX, 65'535, 65'535},
                   .max_block_depth = 64,
                   .max_registers_per_block = 65'536,
                   .has_clusters = true,
                   .vendor = "NVIDIA",
                   .blas_library = "cuBLAS",
                   .sparse_library = "cuSPARSE",
                   .toolkit = "CUDA toolkit",
                   .pci_vendor = "0x10de"},
      Capabilities{.is_gpu = false,
                   .has_cooperative_launch = false,
                   .has_textures = false,
                   .knows_shared_bytes_per_kernel = false,
                   .vendor = "host",
                   .toolkit = "C++ compiler"}};
  return kCapabilities.at(static_cast<std::size_t>(backend));
}

Scope extended(Scope scope, const Assignment& more) {
  for (const auto& [name, value] : more) scope[name] = value;
  return scope;
}

Scope built_in_names(const Target& target, const Precision& precision) {
  const std::size_t bytes = bytes_of(precision.type);
  return {{"backend", std::string(name_of(target.backend))},
          {"architecture", target.architecture.substr(0, target.architecture.find(':'))},
          {"wave_size", target.wave_size},
          {"compute_units", target.compute_units},
          {"max_threads_per_block", target.max_threads_per_block},
          {"max_shared_bytes", target.max_shared_bytes},
          {"precision", precision.code},
          {"real_bytes", bytes},
          {"sum_bytes", std::max(bytes, sizeof(float))},
          {"is_complex", is_complex(precision.type)},
          {"repetition", 0}};
}

Target target_for_architecture(std::string_view architecture, std::string_view where) {
  Target target;
  target.name = target.architecture = lower_case(trimmed(architecture));
  target.compute_units = kTypicalComputeUnits;
  const std::string& name = target.architecture;
  const bool plain =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:+-") == name.npos;
  if (plain && name.starts_with("gfx")) {
    target.backend = Backend::amd;
    target.wave_size = name.starts_with("gfx1") ? 32 : 64;
    target.max_shared_bytes = (name.starts_with("gfx950") ? 160 : 64) * kKiB;
  } else if (plain && name.starts_with("sm_")) {
    target.backend = Backend::nvidia;
    target.max_shared_bytes = nvidia_shared_bytes(std::strtol(name.c_str() + 3, nullptr, 10));
  } else {
    throw InputError(
        fmt::format("{}: '{}' is not like gfx90a (AMD) or sm_90 (NVIDIA)", where, one_line(name)));
  }
  return target;
}

}  // namespace hiptune
