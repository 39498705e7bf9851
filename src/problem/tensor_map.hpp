#pragma once

#include "model/workload.hpp"

namespace hiptune {

/// Throws InputError for a box or swizzle that does not exist, or a map that leaves the buffer.
TensorMap tensor_map_of(const TensorMapArgument& rule, const BufferSpec& buffer,
                        const Scope& scope);

}  // namespace hiptune
