// The sums of a warpgroup where TMA stores C: bands of 64 rows, as wide as the tile. The
// instruction takes any width that is a multiple of 8, so a tile can fit the number of tokens.
#pragma once

#include "wgmma_operands.hpp"

namespace tiled {

// What a lane has of eight columns of a band: two neighbours in one row, and then the same two
// eight rows further down.
using Quad = Pack<float, 4>;

__device__ __forceinline__ void add_to(Quad& sum, const Quad& term) {
#pragma unroll
  for (int i = 0; i < 4; ++i) sum[i] += term[i];
}

class Sums {
 public:
  static constexpr int kBands = THREAD_M / 2;
  static constexpr int kPerBand = TILE_N / 2;
  static constexpr int kQuadsPerBand = kPerBand / 4;
  static constexpr int kQuads = kBands * kQuadsPerBand;
  static constexpr bool kFloat8 = sizeof(Operand) == 1;
  static constexpr int kSlicesInFlight = kFloat8 ? 0 : 1;
  // Whether the registers also hold the last tile's rounded results during the main loop.
  static constexpr bool kLeavesRoomForResults =
      !kPartsMeet && kTeams == 1 &&
      kBands * kPerBand * 3 / 2 + (kFloat8 ? kPerBand : 0) + 40 <= kConsumerRegisters;
  static_assert(LANES_M == 8 && kThreads % kGroupThreads == 0, "the instruction fixes the layout");
  static_assert(!kFloat8 || (TRANS_A && !TRANS_B), "wgmma cannot transpose 8-bit operands");

  // The first of this warpgroup's bands, counted within the tile.
  static __device__ int first_band() {
    return wave_in_block() / 4 % (kThreads / kGroupThreads) * kBands;
  }

  // A tile's first instruction overwrites the sums, but the compiler takes it to read them. Where
  // registers are short or the path forks after a tile, clearing them shows that they are free in
  // between. An empty part of k needs the zeros, too.
  __device__ __forceinline__ void start() {
    if constexpr (!kLeavesRoomForResults || kFloat8 || SPLIT_K == STREAM_K) {
#pragma unroll
      for (int i = 0; i < kBands * kPerBand; ++i) values[i / kPerBand][i % kPerBand] = 0;
        // Zeros that the compiler moves past the main loop make the assembler serialise wgmma.
#pragma unroll
      for (auto& band : values) ptx::mark_changed(band);
    }
  }

#ifdef FLOAT8_OPERANDS
  // With 8-bit operands the instruction keeps only about 14 bits of a sum. So it sums one slice at
  // a time, and ordinary fp32 arithmetic adds that up while another warpgroup has the matrix cores.
  __device__ __forceinline__ void add_slice(const Slice& slice, bool /*is_first*/) {
#pragma unroll
    for (int band = 0; band < kBands; ++band) {
      ptx::begin_wgmma_group();
#pragma unroll
      for (int i = 0; i < Slice::kPanels * kWgmmaSteps; ++i) {
        HIPTUNE_WGMMA(TILE_N, GEMM_WGMMA_TYPES, "", slice_sums_, left(slice, band, i),
                      right(slice, i), i > 0);
      }
      ptx::end_wgmma_group<0>();
      ptx::mark_changed(slice_sums_);
#pragma unroll
      for (int i = 0; i < kPerBand; ++i) values[band][i] += slice_sums_[i];
    }
  }

  __device__ __forceinline__ void finish() {}
#else
  __device__ __forceinline__ void add_slice(const Slice& slice, bool is_first) {
    ptx::begin_wgmma_group();
#pragma unroll
    for (int i = 0; i < Slice::kPanels * kWgmmaSteps; ++i) {
#pragma unroll
      for (int band = 0; band < kBands; ++band) {
        HIPTUNE_WGMMA(TILE_N, GEMM_WGMMA_TYPES, HIPTUNE_WGMMA_TRANSPOSES(!TRANS_A, TRANS_B),
                      values[band], left(slice, band, i), right(slice, i), i > 0 || !is_first);
      }
    }
    ptx::end_wgmma_group<kSlicesInFlight>();
  }

  __device__ __forceinline__ void finish() {
    ptx::wait_for_wgmma();
#pragma unroll
    for (auto& band : values) ptx::mark_changed(band);
  }
#endif

  __device__ __forceinline__ Quad quad(int index) const {
    const float* const first = &values[index / kQuadsPerBand][index % kQuadsPerBand * 4];
    return {{first[0], first[1], first[2], first[3]}};
  }

  __device__ __forceinline__ void add_quad(int index, const Quad& term) {
#pragma unroll
    for (int i = 0; i < 4; ++i)
      values[index / kQuadsPerBand][index % kQuadsPerBand * 4 + i] += term[i];
  }

  float values[kBands][kPerBand] = {};

 private:
  __device__ unsigned left(const Slice& slice, int band, int step) const {
    return wgmma_operand(slice.a[0], first_row_, step % kWgmmaSteps) +
           (step / kWgmmaSteps * TILE_M + band * kWgmmaRows) * kLineBytes / 16;
  }
  static __device__ unsigned right(const Slice& slice, int step) {
    return wgmma_operand(slice.b[0], 0, step % kWgmmaSteps) +
           step / kWgmmaSteps * TILE_N * kLineBytes / 16;
  }

  const int first_row_ = first_band() * kWgmmaRows;
#ifdef FLOAT8_OPERANDS
  float slice_sums_[kPerBand] = {};
#endif
};

// The quads that a thread finishes where the parts of split-K meet.
constexpr int kOwnQuads = (Sums::kQuads - 1) / kParts + 1;

}  // namespace tiled
