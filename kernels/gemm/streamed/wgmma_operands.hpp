// How wgmma reads a panel.
#pragma once

#include "../../common/wgmma.hpp"
#include "slice.hpp"

#if defined(FLOAT8_OPERANDS)
#define GEMM_WGMMA_TYPES "k32.f32.e4m3.e4m3"
#elif PRECISION == 16
#define GEMM_WGMMA_TYPES "k16.f32.f16.f16"
#else
#define GEMM_WGMMA_TYPES "k16.f32.bf16.bf16"
#endif

namespace tiled {

// The instruction's left operand has this many rows, and it takes a quarter of a panel's k.
constexpr int kWgmmaRows = 64;
constexpr int kWgmmaSteps = 4;

// The descriptor of one of those steps, from the row or column `index` on.
template <class Panel>
__device__ __forceinline__ unsigned wgmma_operand(const Panel& panel, int index, int step) {
  constexpr int kStepBytes = (Panel::kAlongK ? 1 : kLine) * kLineBytes / kWgmmaSteps;
  return ptx::wgmma_descriptor(panel.lines + index) + step * kStepBytes / 16;
}

}  // namespace tiled
