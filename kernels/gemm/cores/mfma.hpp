// MFMA on gfx90a, gfx942 and gfx950. wave_tile.hpp describes the interface.
#pragma once

#include "amd.hpp"

namespace tiled {

// A lane loads 16 bytes along k, which feed several instructions. That takes k in another order,
// but in the same one for both operands.
struct Core {
  static constexpr int kChunk = kChunkElements;
  static constexpr int kDepth = 4 * kChunk;
  static constexpr bool kLoadsAcrossK = false;
  static constexpr int kRows = 4;
  static constexpr int kColumns = 1;
  static constexpr int kRun = PRECISION == 64 ? 1 : 4;

  using Fragment = Chunk;
  using Accumulator = Registers<Sum, kRows>::Type;

  static __device__ int row(int i) { return kRun == 1 ? 4 * i + lane() / 16 : lane() / 16 * 4 + i; }
  static __device__ int column(int) { return lane() % 16; }

  template <class Tile>
  static __device__ __forceinline__ Fragment load(const Tile& tile, int index, int k) {
    return load_chunk(tile.at(index + lane() % 16, k + lane() / 16 * kChunk));
  }

  static __device__ __forceinline__ void multiply_add(const Fragment& a, const Fragment& b,
                                                      Accumulator& sums) {
#if defined(__gfx950__) && PRECISION == 16
    sums = __builtin_amdgcn_mfma_f32_16x16x32_f16(a, b, sums, 0, 0, 0);
#elif defined(__gfx950__) && PRECISION == 1608
    using Operands = Registers<__bf16, kChunk>::Type;
    sums = __builtin_amdgcn_mfma_f32_16x16x32_bf16(same_bits<Operands>(a), same_bits<Operands>(b),
                                                   sums, 0, 0, 0);
#else
#pragma unroll
    for (int k = 0; k < kChunk; k += sizeof(Real) == 2 ? 4 : 1) {
#if PRECISION == 16
      sums = __builtin_amdgcn_mfma_f32_16x16x16f16(as_operand<4>(a, k), as_operand<4>(b, k), sums,
                                                   0, 0, 0);
#elif PRECISION == 1608
      sums = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(as_operand<4>(a, k), as_operand<4>(b, k),
                                                       sums, 0, 0, 0);
#elif PRECISION == 32
      sums = __builtin_amdgcn_mfma_f32_16x16x4f32(a[k], b[k], sums, 0, 0, 0);
#else
      sums = __builtin_amdgcn_mfma_f64_16x16x4f64(a[k], b[k], sums, 0, 0, 0);
#endif
    }
#endif
  }
};

}  // namespace tiled
