#include "problem/target.hpp"

#include <algorithm>
#include <cstdlib>

namespace hiptune {
namespace {

constexpr std::int64_t kKiB = 1024;
constexpr int kTypicalComputeUnits = 104;

/// The most that a block can opt into, by compute capability.
std::int64_t nvidia_shared_bytes(long capability) {
  if (capability < 80) return 64 * kKiB;
  if (capability == 80 || capability == 87) return 163 * kKiB;
  return capability >= 90 && capability < 120 ? 227 * kKiB : 99 * kKiB;
}

}  // namespace

Scope facts_of(const Target& target) {
  return {{"backend", std::string(name_of(target.backend))},
          {"architecture", target.architecture.substr(0, target.architecture.find(':'))},
          {"wave_size", target.wave_size},
          {"compute_units", target.compute_units},
          {"max_threads_per_block", target.max_threads_per_block},
          {"max_shared_bytes", target.max_shared_bytes}};
}

Target target_for_architecture(std::string_view architecture) {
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
    throw InputError("--arch: '{}' is not like gfx90a (AMD) or sm_90 (NVIDIA)", one_line(name));
  }
  return target;
}

}  // namespace hiptune
