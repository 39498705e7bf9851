#pragma once

#include "backends/device.hpp"
#include "backends/hip/runtime.hpp"

namespace hiptune {

/// rocBLAS or cuBLAS, opened at run time so that nothing else depends on it being there.
/// docs/problem-file.md lists the routines and their arguments.
std::unique_ptr<Module> open_blas(Type type, Device& device, hipStream_t stream);

}  // namespace hiptune
