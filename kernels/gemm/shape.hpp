// The parameters of the tiled GEMM.
//
// A block computes TILE_M x TILE_N elements of C, in steps of TILE_K through STAGES buffers in
// shared memory, which it fills VECTOR elements at a time. A thread holds THREAD_M x THREAD_N
// elements in registers, and a wave is LANES_M threads high. UNROLL steps of k are unrolled, and
// registers are limited so that MIN_BLOCKS blocks fit a compute unit.
#pragma once

#include "../common/pack.hpp"
#include "../common/real.hpp"

namespace tiled {

constexpr int kThreadsM = TILE_M / THREAD_M;
constexpr int kThreadsN = TILE_N / THREAD_N;
constexpr int kThreads = kThreadsM * kThreadsN;
// A thread's rows and columns come in runs of one wide shared-memory load.
constexpr int kRun = 4;
constexpr int kLanesN = HIPTUNE_WAVE_SIZE / LANES_M;
constexpr int kWavesM = kThreadsM / LANES_M;

static_assert(kThreadsM % LANES_M == 0 && kThreadsN % kLanesN == 0, "waves must tile the block");
static_assert(THREAD_M % kRun == 0 && THREAD_N % kRun == 0, "a thread holds whole runs");

// Blocks that run together cover a band of GROUP tile rows, and so share A and B in the cache.
__device__ __forceinline__ int2 tile_origin(unsigned block, int m, int n) {
  const unsigned tiles_m = (m - 1) / TILE_M + 1;
  const unsigned band_tiles = GROUP * ((n - 1) / TILE_N + 1);
  const unsigned first = block / band_tiles * GROUP;
  const unsigned height = tiles_m - first < GROUP ? tiles_m - first : GROUP;
  const unsigned place = block % band_tiles;
  return make_int2((first + place % height) * TILE_M, place / height * TILE_N);
}

}  // namespace tiled
