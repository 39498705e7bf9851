// What the GPU architectures have that their runtimes do not report.
#pragma once

#include "hiptune/target.hpp"
#include "hiptune/trial.hpp"

namespace hiptune {

/// Returns the size of AMD's Infinity Cache, which lies behind the L2 cache. It is the largest
/// known for an AMD chip that is not listed, and zero for other vendors.
std::int64_t infinity_cache_bytes(std::string_view architecture);

/// AMD's chips from MI300 on have no texture units.
inline bool has_texture_units(std::string_view architecture) {
  return !architecture.starts_with("gfx94") && !architecture.starts_with("gfx95");
}

/// Returns the share of a compute unit's waves that such blocks can fill, or nothing where the
/// architecture or the registers are unknown.
std::optional<double> occupancy_of(const Target& target, const Resources& used,
                                   std::int64_t threads, std::int64_t dynamic_shared_bytes);

}  // namespace hiptune
