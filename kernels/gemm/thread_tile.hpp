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

  __device__ Sums()
      : row_(pinned(wave_origin().x + lane() % LANES_M * kRun)),
        column_(pinned(wave_origin().y + lane() / LANES_M * kRun)) {}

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
      // Back and forth, so that each product shares an operand with the one before. NVIDIA's cores
      // then read it from a latch, and meet fewer conflicts between the banks of their registers.
#pragma unroll
    for (int x = 0; x < THREAD_N * THREAD_M; ++x) {
      const int run = x / (kRun * THREAD_M);
      const int step = x / kRun % THREAD_M;
      const int i = run % 2 == 0 ? step : THREAD_M - 1 - step;
      const int j = step % 2 == 0 ? x % kRun : kRun - 1 - x % kRun;
      Sum& sum = sums_[run * kRun + j][i];
      sum = multiply_add(a[i / kRun][i % kRun], b[run][j], sum);
    }
  }

  int row_;
  int column_;
  Sum sums_[THREAD_N][THREAD_M] = {};
};

}  // namespace tiled
