// The sums of one thread, by plain arithmetic.
#pragma once

#include "output.hpp"

namespace tiled {

// Its rows and columns come in runs of one wide load. The runs lie a wave's width apart, so that
// neighbouring lanes read neighbouring words.
class Sums {
 public:
  using Stored = Sum;
  static constexpr int kRun = 4;
  static constexpr int kChunk = kRun;
  static_assert(THREAD_M % kRun == 0 && THREAD_N % kRun == 0, "a thread holds whole runs");

  static __device__ constexpr bool stores_along_k(bool /*source_along_k*/) { return false; }

#ifndef ZIG
#define ZIG 1
#define ORDER 0
#define HOLD 0
#endif
#if ZIG
  // Each four lanes form a square. NVIDIA serves a wide load twice as fast where pairs share it.
  __device__ Sums()
      : row_(wave_origin().x + (lane() / 4 % (LANES_M / 2) * 2 + lane() % 2) * kRun),
        column_(wave_origin().y + (lane() / (2 * LANES_M) * 2 + lane() / 2 % 2) * kRun) {if (HOLD & 1) {row_ = pinned(row_); column_ = pinned(column_);}}
#else
  __device__ Sums()
      : row_(wave_origin().x + lane() % LANES_M * kRun),
        column_(wave_origin().y + lane() / LANES_M * kRun) {if (HOLD & 1) {row_ = pinned(row_); column_ = pinned(column_);}}
#endif

  template <class Left, class Right>
  __device__ __forceinline__ void add_slice(const Left& a, const Right& b) {
    constexpr int kUnroll = UNROLL;
#pragma unroll kUnroll
    for (int k = 0; k < TILE_K; ++k) add_product(a.at(0, k), b.at(0, k));
  }

  template <class Update>
  __device__ __forceinline__ void write(const Output<Update>& output) {
    output.write(sums_, *this);
  }

  __device__ int row(int i) const { return row_ + i / kRun * LANES_M * kRun + i % kRun; }
  __device__ int column(int j) const { return column_ + j / kRun * kLanesN * kRun + j % kRun; }

 private:
  __device__ __forceinline__ void add_product(const Sum* a_line, const Sum* b_line) {
    Pack<Sum, kRun> a[THREAD_M / kRun];
    Pack<Sum, kRun> b[THREAD_N / kRun];
#pragma unroll
    for (int i = 0; i < THREAD_M / kRun; ++i) a[i] = load_pack<kRun>(a_line + row(i * kRun));
#pragma unroll
    for (int j = 0; j < THREAD_N / kRun; ++j) b[j] = load_pack<kRun>(b_line + column(j * kRun));
#pragma unroll
    for (int x = 0; x < THREAD_N * THREAD_M; ++x) {
      constexpr int kInner = ORDER < 2 ? THREAD_M : THREAD_N;
      const int outer = x / kInner;
      const int inner = ORDER % 2 && outer % 2 ? kInner - 1 - x % kInner : x % kInner;
      const int i = ORDER < 2 ? inner : outer, j = ORDER < 2 ? outer : inner;
      sums_[j][i] = multiply_add(a[i / kRun][i % kRun], b[j / kRun][j % kRun], sums_[j][i]);
    }
  }

  int row_;
  int column_;
  Sum sums_[THREAD_N][THREAD_M] = {};
};

}  // namespace tiled
