#pragma once

#include "shape.hpp"

namespace tiled {

// The elements of C that one thread sums. Its runs lie a wave's width apart, so that neighbouring
// lanes read neighbouring words.
class ThreadTile {
 public:
  __device__ ThreadTile() {
    const int wave = threadIdx.x / HIPTUNE_WAVE_SIZE;
    const int lane = threadIdx.x % HIPTUNE_WAVE_SIZE;
    row_ = wave % kWavesM * LANES_M * THREAD_M + lane % LANES_M * kRun;
    column_ = wave / kWavesM * kLanesN * THREAD_N + lane / LANES_M * kRun;
  }

  __device__ __forceinline__ void add_product(const Sum* a_row, const Sum* b_row) {
    Pack<Sum, kRun> a[THREAD_M / kRun];
    Pack<Sum, kRun> b[THREAD_N / kRun];
#pragma unroll
    for (int i = 0; i < THREAD_M / kRun; ++i) a[i] = load_pack<kRun>(a_row + row(i * kRun));
#pragma unroll
    for (int j = 0; j < THREAD_N / kRun; ++j) b[j] = load_pack<kRun>(b_row + column(j * kRun));
#pragma unroll
    for (int j = 0; j < THREAD_N; ++j) {
#pragma unroll
      for (int i = 0; i < THREAD_M; ++i) {
        sums_[j][i] = multiply_add(a[i / kRun][i % kRun], b[j / kRun][j % kRun], sums_[j][i]);
      }
    }
  }

  __device__ __forceinline__ void write(Real alpha, Real beta, Real* c, int m, int n, int2 origin) {
    const long long leading = m;
    const int rows_left = m - origin.x;
    const int columns_left = n - origin.y;
    const bool whole = rows_left >= TILE_M && m % kRun == 0 &&
                       reinterpret_cast<size_t>(c) % alignof(Pack<Real, kRun>) == 0;
    c += origin.x + origin.y * leading;
    // Unrolled, this loop would take longer to compile than all the rest. Registers cannot be
    // indexed, so each pass writes the first column and moves the others up.
#pragma unroll 1
    for (int j = 0; j < THREAD_N && column(j) < columns_left; ++j) {
      write_column(alpha, beta, c + column(j) * leading, whole, rows_left);
#pragma unroll
      for (int i = 0; i < (THREAD_N - 1) * THREAD_M; ++i) {
        sums_[i / THREAD_M][i % THREAD_M] = sums_[i / THREAD_M + 1][i % THREAD_M];
      }
    }
  }

 private:
  __device__ __forceinline__ void write_column(Real alpha, Real beta, Real* c, bool whole,
                                               int rows_left) const {
    if (whole) {
      Pack<Real, kRun> runs[THREAD_M / kRun];
#pragma unroll
      for (int i = 0; i < THREAD_M; i += kRun) {
        runs[i / kRun] = is_zero(widen(beta)) ? Pack<Real, kRun>{} : load_pack<kRun>(c + row(i));
      }
#pragma unroll
      for (int i = 0; i < THREAD_M; ++i) {
        Real& out = runs[i / kRun][i % kRun];
        out = blend(alpha, sums_[0][i], beta, out);
      }
#pragma unroll
      for (int i = 0; i < THREAD_M; i += kRun) store_pack(c + row(i), runs[i / kRun]);
      return;
    }
#pragma unroll
    for (int i = 0; i < THREAD_M; ++i) {
      if (row(i) < rows_left) c[row(i)] = blend(alpha, sums_[0][i], beta, c[row(i)]);
    }
  }

  __device__ int row(int i) const { return row_ + i / kRun * LANES_M * kRun + i % kRun; }
  __device__ int column(int j) const { return column_ + j / kRun * kLanesN * kRun + j % kRun; }

  int row_;
  int column_;
  Sum sums_[THREAD_N][THREAD_M] = {};
};

}  // namespace tiled
