// The parameters of the tiled GEMM.
//
// A block computes TILE_M x TILE_N elements of C, in steps of TILE_K. A thread holds THREAD_M x
// THREAD_N of them in registers, and a wave is LANES_M threads high. Operands move VECTOR elements
// at a time, through STAGES buffers in shared memory. UNROLL steps of k are unrolled, and registers
// are limited so that MIN_BLOCKS blocks fit a compute unit.
#pragma once

#include "../common/pack.hpp"
#include "../common/real.hpp"

// The values of MATRIX_CORE. Databases hold the numbers, so they never change.
#define CORE_PLAIN 0       // plain arithmetic
#define CORE_MMA 1         // NVIDIA's mma
#define CORE_MFMA 2        // AMD's MFMA
#define CORE_WMMA_GFX11 3  // AMD's WMMA
#define CORE_WMMA_GFX12 4
// TMA feeds the others, in the main loop of streamed.hpp on sm_90.
#define CORE_WGMMA_SWAPPED 5    // wgmma with B on the left, and C written from registers
#define CORE_WGMMA 6            // wgmma, with C written by TMA
#define CORE_WGMMA_PINGPONG 7   // the same, by two warpgroups in turn
#define CORE_MMA_FP64 8         // mma in fp64
#define CORE_WGMMA_WORKSPACE 9  // as CORE_WGMMA, but the parts of split-K meet in a workspace

// The value of SPLIT_K with which only the tiles of the last wave are split, as stream_k.hpp says.
#define STREAM_K 0

#ifndef MATRIX_CORE
#define MATRIX_CORE CORE_PLAIN
#endif
// Whether operands go straight to shared memory, and not through registers.
#ifndef ASYNC
#define ASYNC 0
#endif
// Whether shared memory avoids bank conflicts by permuting each line, and not by padding it.
#ifndef SWIZZLE
#define SWIZZLE 0
#endif
// Whether A and B are transposed.
#ifndef TRANS_A
#define TRANS_A 0
#endif
#ifndef TRANS_B
#define TRANS_B 0
#endif
// How many blocks share the k of one tile.
#ifndef SPLIT_K
#define SPLIT_K 1
#endif

// Whether there is a batch of matrices. The maps of A and B then have a third dimension.
#ifndef BATCHED
#define BATCHED 0
#endif

#define GEMM_STREAMS (MATRIX_CORE >= CORE_WGMMA_SWAPPED)
#define GEMM_STORES_BY_TMA                                            \
  (MATRIX_CORE == CORE_WGMMA || MATRIX_CORE == CORE_WGMMA_PINGPONG || \
   MATRIX_CORE == CORE_WGMMA_WORKSPACE)

#ifdef FLOAT8_OPERANDS
#include "../common/float8.hpp"
#endif

// Whether AMD's matrix cores take the 8-bit operands as they are. gfx942 has the FNUZ format, which
// the cpu backend emulates too.
#if defined(FLOAT8_OPERANDS) && MATRIX_CORE == CORE_MFMA && \
    (defined(__gfx942__) || defined(HIPTUNE_CPU))
#define GEMM_FNUZ_CORE 1
#else
#define GEMM_FNUZ_CORE 0
#endif
#if GEMM_FNUZ_CORE ||           \
    defined(FLOAT8_OPERANDS) && \
        (MATRIX_CORE == CORE_WMMA_GFX12 || MATRIX_CORE == CORE_MFMA && defined(__gfx950__))
#define GEMM_FLOAT8_CORE 1
#else
#define GEMM_FLOAT8_CORE 0
#endif

namespace tiled {

// The elements of A and B.
#ifdef FLOAT8_OPERANDS
using Operand = Float8E4M3;
#else
using Operand = Real;
#endif

// Where TMA stores C, a wave is as wide as the tile, whatever THREAD_N says.
constexpr int kThreadN = GEMM_STORES_BY_TMA ? TILE_N / 4 : THREAD_N;
// The parts that every tile has.
constexpr int kParts = SPLIT_K == STREAM_K ? 1 : SPLIT_K;
// The threads that compute one tile.
constexpr int kThreads = TILE_M / THREAD_M * (TILE_N / kThreadN);
constexpr int kLanesN = HIPTUNE_WAVE_SIZE / LANES_M;
constexpr int kWaveM = LANES_M * THREAD_M;
constexpr int kWaveN = kLanesN * kThreadN;

// The second launch bound counts blocks on NVIDIA. On AMD it counts the waves of each of four
// SIMDs.
#ifdef __AMDGCN__
constexpr int kMinResident = (MIN_BLOCKS * kThreads / HIPTUNE_WAVE_SIZE + 3) / 4;
#else
constexpr int kMinResident = MIN_BLOCKS;
#endif

static_assert(TILE_M % kWaveM == 0 && TILE_N % kWaveN == 0, "waves must tile the block");

__device__ __forceinline__ int lane() { return threadIdx.x % HIPTUNE_WAVE_SIZE; }

// Within the block's tile.
__device__ __forceinline__ int2 wave_origin() {
  const int wave = threadIdx.x / HIPTUNE_WAVE_SIZE;
  return make_int2(wave % (TILE_M / kWaveM) * kWaveM, wave / (TILE_M / kWaveM) * kWaveN);
}

struct Sizes {
  int m, n, k;
  int batch = 1;
};

__device__ __forceinline__ unsigned tiles_in(int m, int n) {
  return ((m - 1) / TILE_M + 1) * ((n - 1) / TILE_N + 1);
}

// Blocks that run together cover a band of GROUP tile rows, and so share A and B in the cache.
__device__ __forceinline__ int2 tile_origin(unsigned block, int m, int n) {
  const unsigned tiles_m = (m - 1) / TILE_M + 1;
  const unsigned band_tiles = GROUP * ((n - 1) / TILE_N + 1);
  const unsigned first = block / band_tiles * GROUP;
  const unsigned height = tiles_m - first < GROUP ? tiles_m - first : GROUP;
  const unsigned place = block % band_tiles;
  return make_int2((first + place % height) * TILE_M, place / height * TILE_N);
}

struct Span {
  int first, steps;
};

// One of the SPLIT_K parts of k. Each starts with a slice, so the last ones may be empty.
__device__ __forceinline__ Span span_of(int part, int k) {
  if (kParts == 1) return {0, k};
  const long long share = ((k - 1) / (TILE_K * kParts) + 1) * TILE_K;
  if (part * share >= k) return {0, 0};
  const int first = part * share;
  return {first, min(static_cast<int>(share), k - first)};
}

}  // namespace tiled
