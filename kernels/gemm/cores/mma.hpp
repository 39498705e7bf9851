// mma on NVIDIA from sm_80 on. wave_tile.hpp describes the interface.
#pragma once

#include "../../common/ptx.hpp"
#include "../shape.hpp"

namespace tiled {

// The instruction gives a lane neighbours in a row, and C is column-major. So the operands change
// places, and it computes the transpose.
struct Core {
  static constexpr bool kNarrow = sizeof(Real) == 2;
  static constexpr int kChunk = kNarrow ? 8 : 4;
  static constexpr int kDepth = TILE_K < 16 ? TILE_K : 16;
  static constexpr bool kLoadsAcrossK = true;
  static constexpr int kRows = 4;
  static constexpr int kColumns = 2;
  static constexpr int kRun = 2;

  using Accumulator = Pack<Sum, kRows * kColumns>;

  static __device__ int row(int i) { return i / 2 * 8 + lane() % 4 * 2 + i % 2; }
  static __device__ int column(int j) { return j * 8 + lane() / 4; }

#if PRECISION == 64
  using Fragment = Pack<double, kDepth / 2>;

  template <class Tile>
  static __device__ __forceinline__ Fragment load(const Tile& tile, int index, int k) {
    Fragment fragment;
#pragma unroll
    for (int i = 0; i < kDepth / 2; ++i)
      fragment[i] = *tile.at(index + i % 2 * 8 + lane() / 4, k + i / 2 * 4 + lane() % 4);
    return fragment;
  }
#else
  using Fragment = Pack<unsigned, 4>;

  // Four blocks of 8 x 8. Each lane names one line of one.
  template <class Tile>
  static __device__ __forceinline__ Fragment load(const Tile& tile, int index, int k) {
    const int line = lane() % 8;
    return ptx::load_matrices<!Tile::kAlongK>(
        tile.at(index + lane() / 8 % 2 * 8 + (Tile::kAlongK ? line : 0),
                k + lane() / 16 * 8 + (Tile::kAlongK ? 0 : line)));
  }
#endif

  static __device__ __forceinline__ void multiply_add(const Fragment& a, const Fragment& b,
                                                      Accumulator& sums) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Sum* const s = &sums[2 * half];
#if PRECISION == 64
#if __CUDA_ARCH__ >= 900 && TILE_K >= 16
      ptx::mma_16x8x16(b, {{a[half], a[half + 2], a[half + 4], a[half + 6]}}, s[0], s[1], s[4],
                       s[5]);
#else
#pragma unroll
      for (int i = 0; i < kDepth / 2; i += 2)
        ptx::mma_16x8x4({{b[i], b[i + 1]}}, a[i + half], s[0], s[1], s[4], s[5]);
#endif
#else
      ptx::mma_16x8x16<Real>(b, {{a[half], a[half + 2]}}, s[0], s[1], s[4], s[5]);
#endif
    }
  }
};

}  // namespace tiled
