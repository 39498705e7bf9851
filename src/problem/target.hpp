#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hiptune/value.hpp"
#include "support/names.hpp"

namespace hiptune {

/// In order of preference.
enum class Backend { amd, nvidia, cpu };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Backend>{"amd", "nvidia", "cpu"};

/// The device that kernels are built for, present or not.
struct Target {
  Backend backend = Backend::cpu;
  std::string name;
  std::string architecture;
  int wave_size = 32;
  int compute_units = 1;
  int max_threads_per_block = 1024;
  std::int64_t max_shared_bytes = 65'536;
  std::int64_t memory_bytes = 0;
  std::int64_t last_level_cache_bytes = 0;
  int clock_mhz = 0;
  std::string driver;
  /// On its machine's bus.
  std::string address;
};

/// The facts that expressions can read.
Scope facts_of(const Target& target);

/// A typical device of "gfx90a", "sm_90" or the like. Throws InputError for another form.
Target target_for_architecture(std::string_view architecture);

}  // namespace hiptune
