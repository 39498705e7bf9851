// The sums of a group of four waves, by wgmma: all rows of the tile, and 64 of its columns.
#pragma once

#include "../common/hopper.hpp"
#include "output.hpp"

namespace tiled {

constexpr int kBoxSide = 64;
using Box = Real[kBoxSide * kBoxSide];

// As with mma, the operands change places so that a lane gets neighbours in a column of C.
class GroupSums {
 public:
  static constexpr int kRun = 8;
  static_assert(TILE_K == kBoxSide && THREAD_M * 4 == TILE_M && THREAD_N == 2 && LANES_M == 4,
                "the instruction fixes a thread's share");

  // Returns once the slice before this one has been read.
  template <bool kLeftAlongK, bool kRightAlongK>
  __device__ __forceinline__ void add_slice(const Box* left, const Box* right) {
    const unsigned long long a = ptx::boxed_operand(left);
    const unsigned long long b = ptx::boxed_operand(right + threadIdx.x / 128);
    ptx::begin_wgmma_group();
#pragma unroll
    for (int k = 0; k < TILE_K; k += 16) {
      // An operand's start counts in units of eight elements.
      ptx::Wgmma<Real, kCount>::add<!kRightAlongK, !kLeftAlongK>(
          sums_, b + k * (kRightAlongK ? 1 : kBoxSide) / 8,
          a + k * (kLeftAlongK ? 1 : kBoxSide) / 8);
    }
    ptx::end_wgmma_group<1>();
  }

  __device__ __forceinline__ void finish() { ptx::settle(sums_); }

  template <class Update>
  __device__ __forceinline__ void write(const Output<Update>& output) {
    float sums[THREAD_N][THREAD_M];
#pragma unroll
    for (int j = 0; j < THREAD_N; ++j) {
#pragma unroll
      for (int i = 0; i < THREAD_M; ++i) sums[j][i] = sums_[i / 2 * 4 + j * 2 + i % 2];
      trade<1>(sums[j]);
      trade<2>(sums[j]);
    }
    output.write(sums, *this);
  }

  __device__ int row(int i) const { return (i / kRun * 4 + lane() % 4) * kRun + i % kRun; }
  __device__ int column(int j) const { return threadIdx.x / 32 * 16 + j * 8 + lane() / 4; }

 private:
  static constexpr int kCount = THREAD_M * THREAD_N;

  // Four lanes each hold a pair of every run. After two trades, each holds whole runs.
  template <int kDistance>
  static __device__ __forceinline__ void trade(float (&sums)[THREAD_M]) {
    const bool upper = (lane() & kDistance) != 0;
#pragma unroll
    for (int i = 0; i < THREAD_M; ++i) {
      if ((i & 2 * kDistance) != 0) continue;
      float& low = sums[i];
      float& high = sums[i + 2 * kDistance];
      const float got = __shfl_xor_sync(~0U, upper ? low : high, kDistance);
      low = upper ? got : low;
      high = upper ? high : got;
    }
  }

  float sums_[kCount] = {};
};

}  // namespace tiled
