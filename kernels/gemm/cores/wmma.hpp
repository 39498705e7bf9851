// WMMA on gfx11 and gfx12, with waves of 32. wave_tile.hpp describes the interface.
#pragma once

#include "amd.hpp"

namespace tiled {

// On gfx11 both halves of a wave hold all 16 steps of k. On gfx12 each holds eight, here in
// another order than the instruction's, but in the same one for both operands.
struct Core {
  static constexpr bool kGfx11 = MATRIX_CORE == CORE_WMMA_GFX11;
  static constexpr int kChunk = kChunkElements;
  static constexpr int kDepth = 16;
  static constexpr int kHeld = kGfx11 ? 16 : 8;
  static constexpr bool kLoadsAcrossK = false;
  static constexpr int kRows = 8;
  static constexpr int kColumns = 1;
  static constexpr int kRun = kGfx11 ? 1 : 8;

  using Fragment = Registers<Element, kHeld>::Type;
  using Accumulator = Registers<float, kRows>::Type;

  static __device__ int row(int i) { return kGfx11 ? 2 * i + lane() / 16 : lane() / 16 * 8 + i; }
  static __device__ int column(int) { return lane() % 16; }

  template <class Tile>
  static __device__ __forceinline__ Fragment load(const Tile& tile, int index, int k) {
    Chunk chunks[kHeld / kChunk];
#pragma unroll
    for (int i = 0; i < kHeld / kChunk; ++i) {
      chunks[i] = load_chunk(tile.at(index + lane() % 16, k + (kGfx11 ? i : lane() / 16) * kChunk));
    }
    return as_operand<kHeld>(chunks);
  }

  static __device__ __forceinline__ void multiply_add(const Fragment& a, const Fragment& b,
                                                      Accumulator& sums) {
#if MATRIX_CORE == CORE_WMMA_GFX11 && PRECISION == 16
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, sums);
#elif MATRIX_CORE == CORE_WMMA_GFX11
    sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, sums);
#elif PRECISION == 16
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, sums);
#else
    sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, sums);
#endif
  }
};

}  // namespace tiled
