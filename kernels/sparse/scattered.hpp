// COO and CSC, which add to y by atomics once it is scaled.
#pragma once

#include "common.hpp"

template <class T>
__device__ __forceinline__ void add_to(T* at, T value) {
  atomicAdd(at, value);
}

template <class T>
__device__ __forceinline__ void add_to(Complex<T>* at, Complex<T> value) {
  atomicAdd(&at->re, value.re);
  atomicAdd(&at->im, value.im);
}

template <int = 0>
__global__ __launch_bounds__(BLOCK) void scale_rows(long long rows, Real beta, Real* y) {
  const long long row = thread_number();
  if (row < rows) y[row] = blend(Real{}, Sum{}, beta, y[row]);
}

// The entries are sorted by row. Their rows and columns are two arrays, one after the other, or
// else pairs. A wave adds up each row's products before they go to memory.
template <bool kInterleaved>
__global__ __launch_bounds__(BLOCK) void coordinates(long long count, Real alpha,
                                                     const Index* __restrict__ places,
                                                     const Real* __restrict__ values,
                                                     const Real* __restrict__ x, Real* y) {
  const int lane = threadIdx.x % kWave;
  Index rows[ITEMS];
  Sum sums[ITEMS] = {};
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    const long long at = (static_cast<long long>(blockIdx.x) * ITEMS + i) * BLOCK + threadIdx.x;
    rows[i] = -1;
    if (at >= count) continue;
    const Pack<Index, 2> place =
        kInterleaved ? read_once(reinterpret_cast<const Pack<Index, 2>*>(places) + at)
                     : Pack<Index, 2>{{read_once(places + at), read_once(places + count + at)}};
    rows[i] = place[0] - BASE;
    sums[i] = read_once(values + at) * x[place[1] - BASE];
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
#pragma unroll
    for (int distance = 1; distance < kWave; distance *= 2) {
      const Sum other = from_lane_above(sums[i], distance);
      if (from_lane_above(rows[i], distance) == rows[i] && lane + distance < kWave)
        sums[i] = sums[i] + other;
    }
    const bool leads = from_lane_below(rows[i], 1) != rows[i] || lane == 0;
    if (leads && rows[i] >= 0) add_to(y + rows[i], alpha * sums[i]);
  }
}

// LANES threads share a column.
template <int = 0>
__global__ __launch_bounds__(BLOCK) void compressed_columns(long long columns, Real alpha,
                                                            const Index* __restrict__ offsets,
                                                            const Index* __restrict__ indices,
                                                            const Real* __restrict__ values,
                                                            const Real* __restrict__ x, Real* y) {
  const long long column = thread_number() / LANES;
  if (column >= columns) return;
  const Sum factor = alpha * x[column];
  const Index end = offsets[column + 1] - BASE;
  for (Index at = offsets[column] - BASE + threadIdx.x % LANES; at < end; at += LANES)
    add_to(y + read_once(indices + at) - BASE, read_once(values + at) * factor);
}
