#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "hiptune/value.hpp"

namespace hiptune {

/// For each parameter, the position of its value in Parameter::values.
using Config = std::vector<std::uint16_t>;

inline constexpr std::size_t kMaxParameterValues = 65'535;

using Random = std::mt19937_64;

/// The standard distributions differ between libraries; this gives a seed one meaning everywhere.
inline std::size_t random_below(Random& random, std::size_t bound) {
  return static_cast<std::size_t>(__uint128_t{random()} * bound >> 64);
}

}  // namespace hiptune
