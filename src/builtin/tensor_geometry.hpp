#pragma once

#include <cstdint>
#include <vector>

#include "tensor/geometry.hpp"

namespace hiptune {

/// The first of `extents` is the fastest, and the output's i-th dimension is the input's
/// `permutation[i]`-th. Dimensions that stay neighbours are merged.
tensor::Geometry geometry_of(const std::vector<std::int64_t>& extents,
                             const std::vector<std::int64_t>& permutation);

}  // namespace hiptune
