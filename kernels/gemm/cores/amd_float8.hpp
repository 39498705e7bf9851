// AMD's matrix cores on 8-bit operands: MFMA on gfx942 and gfx950, and WMMA on gfx12.
// wave_tile.hpp describes the interface.
#pragma once

#include "amd.hpp"

namespace tiled {

// A lane holds eight steps of k, in the same order for both operands.
struct Core {
  static constexpr bool kMfma = MATRIX_CORE == CORE_MFMA;
  static constexpr int kChunk = 8;
  static constexpr int kDepth = kMfma ? 32 : 16;
  static constexpr bool kLoadsAcrossK = false;
  static constexpr int kRows = kMfma ? 4 : 8;
  static constexpr int kColumns = 1;
  static constexpr int kRun = kRows;

  using Fragment = Registers<int, 2>::Type;
  using Accumulator = Registers<float, kRows>::Type;

  static __device__ int row(int i) { return lane() / 16 * kRows + i; }
  static __device__ int column(int) { return lane() % 16; }

  template <class Tile>
  static __device__ __forceinline__ Fragment load(const Tile& tile, int index, int k) {
    return *reinterpret_cast<const Fragment*>(
        tile.at(index + lane() % 16, k + lane() / 16 * kChunk));
  }

  static __device__ __forceinline__ void multiply_add(const Fragment& a, const Fragment& b,
                                                      Accumulator& sums) {
#if MATRIX_CORE == CORE_MFMA
    sums = __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(same_bits<long>(a), same_bits<long>(b), sums,
                                                      0, 0, 0);
#else
    sums = __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12(a, b, sums);
#endif
  }
};

}  // namespace tiled
