// GEMM straight from global memory, for matrices too small to fill the device with large tiles.
//
// A block has BLOCK_M x BLOCK_N x BLOCK_K threads. Each sums ITEMS_M x ITEMS_N elements of C over
// its share of k, and asks for DEPTH steps' operands before it uses the first.
#pragma once

#include "../common/real.hpp"

namespace direct {

constexpr int kPlane = BLOCK_M * BLOCK_N;
constexpr int kThreads = kPlane * BLOCK_K;
constexpr int kItems = ITEMS_M * ITEMS_N;

// Those past the edge compute the last row or column again, and do not store it.
__device__ __forceinline__ long long at_most(long long index, int count) {
  return index < count ? index : count - 1;
}

template <int kDepth>
__device__ __forceinline__ void add_products(const Real* const (&a_rows)[ITEMS_M],
                                             const Real* const (&b_columns)[ITEMS_N], long long m,
                                             long long first, Sum (&sums)[kItems]) {
  Sum a[kDepth][ITEMS_M];
  Sum b[kDepth][ITEMS_N];
#pragma unroll
  for (int d = 0; d < kDepth; ++d) {
#pragma unroll
    for (int i = 0; i < ITEMS_M; ++i) a[d][i] = widen(a_rows[i][(first + d) * m]);
#pragma unroll
    for (int j = 0; j < ITEMS_N; ++j) b[d][j] = widen(b_columns[j][first + d]);
  }
#pragma unroll
  for (int d = 0; d < kDepth; ++d) {
#pragma unroll
    for (int i = 0; i < kItems; ++i)
      sums[i] = multiply_add(a[d][i % ITEMS_M], b[d][i / ITEMS_M], sums[i]);
  }
}

__device__ __forceinline__ void gemm(int m, int n, int k, Real alpha, Real beta, const Real* a,
                                     const Real* b, Real* c) {
  const unsigned tiles_m = (m - 1) / (BLOCK_M * ITEMS_M) + 1;
  const int place = threadIdx.x % kPlane;
  const int layer = threadIdx.x / kPlane;
  const long long row = blockIdx.x % tiles_m * BLOCK_M * ITEMS_M + place % BLOCK_M;
  const long long column = blockIdx.x / tiles_m * BLOCK_N * ITEMS_N + place / BLOCK_M;
  const Real* a_rows[ITEMS_M];
  const Real* b_columns[ITEMS_N];
#pragma unroll
  for (int i = 0; i < ITEMS_M; ++i) a_rows[i] = a + at_most(row + i * BLOCK_M, m);
#pragma unroll
  for (int j = 0; j < ITEMS_N; ++j) b_columns[j] = b + at_most(column + j * BLOCK_N, n) * k;

  Sum sums[kItems] = {};
  long long step = layer * DEPTH;
#pragma unroll 1
  for (; step + DEPTH <= k; step += BLOCK_K * DEPTH)
    add_products<DEPTH>(a_rows, b_columns, m, step, sums);
#pragma unroll 1
  for (; step < k; ++step) add_products<1>(a_rows, b_columns, m, step, sums);

  __shared__ Sum layers[kItems][kThreads];
#pragma unroll
  for (int i = 0; i < kItems; ++i) layers[i][threadIdx.x] = sums[i];
  __syncthreads();
#pragma unroll 1
  for (int i = layer; i < kItems; i += BLOCK_K) {
    Sum sum{};
#pragma unroll
    for (int other = 0; other < BLOCK_K; ++other) sum = sum + layers[i][other * kPlane + place];
    const long long at_row = row + i % ITEMS_M * BLOCK_M;
    const long long at_column = column + i / ITEMS_M * BLOCK_N;
    if (at_row < m && at_column < n)
      c[at_row + at_column * m] = blend(alpha, sum, beta, c[at_row + at_column * m]);
  }
}

}  // namespace direct
