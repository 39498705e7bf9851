// The sums of a warpgroup with CORE_WGMMA_SWAPPED: all rows of the tile, and 64 of its columns.
#pragma once

#include "../output.hpp"
#include "wgmma_operands.hpp"

namespace tiled {

// As with mma, the operands change places so that a lane gets neighbours in a column of C.
class Sums {
 public:
  static constexpr int kSlicesInFlight = 1;
  static constexpr int kRun = 8;
  static_assert(TILE_K == 64 && THREAD_M * 4 == TILE_M && THREAD_N == 2 && LANES_M == 4,
                "the instruction fixes a thread's share");

  __device__ __forceinline__ void start() {
#pragma unroll
    for (float& sum : sums_) sum = 0;
  }

  __device__ __forceinline__ void add_slice(const Slice& slice, bool /*is_first*/) {
    ptx::begin_wgmma_group();
#pragma unroll
    for (int step = 0; step < kWgmmaSteps; ++step) {
      HIPTUNE_WGMMA(TILE_M, GEMM_WGMMA_TYPES, HIPTUNE_WGMMA_TRANSPOSES(TRANS_B, !TRANS_A), sums_,
                    wgmma_operand(slice.b[0], first_column_, step),
                    wgmma_operand(slice.a[0], 0, step), true);
    }
    ptx::end_wgmma_group<kSlicesInFlight>();
  }

  __device__ __forceinline__ void finish() {
    ptx::wait_for_wgmma();
    ptx::mark_changed(sums_);
  }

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

  const int first_column_ = wave_in_block() / 4 * kWgmmaRows;
  float sums_[kCount];
};

}  // namespace tiled
