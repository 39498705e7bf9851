// CSR with the same work for each block, however long the rows are.
#pragma once

#include "common.hpp"

// At most BLOCK * ITEMS entries: whole rows, or with no rows a piece of one that is longer.
// The host makes these, and they count from 0.
struct alignas(16) Chunk {
  Index first_row, rows, first_entry, entries;
};

// The sum of a piece goes to `pieces`, at the chunk's number. Such chunks come first.
template <int = 0>
__global__ __launch_bounds__(BLOCK) void balanced_rows(
    Real alpha, Real beta, const Chunk* __restrict__ chunks, const Index* __restrict__ offsets,
    const Index* __restrict__ indices, const Real* __restrict__ values, const Real* __restrict__ x,
    Real* __restrict__ y, Sum* pieces) {
  constexpr int kMost = BLOCK * ITEMS;
  constexpr int kShortRow = 32;
  // A gap after each 32 keeps threads with rows of equal length off each other's banks.
  __shared__ Sum products[kMost + kMost / 32];
  __shared__ int long_rows[kMost / kShortRow];
  __shared__ int long_count;
  const auto product = [&](int at) -> Sum& { return products[at + at / 32]; };
  const Chunk chunk = chunks[blockIdx.x];
  const auto start_of = [&](int row) -> int {
    return offsets[chunk.first_row + row] - BASE - chunk.first_entry;
  };
  const auto finish = [&](int row, Sum sum) {
    y[chunk.first_row + row] = blend(alpha, sum, beta, y[chunk.first_row + row]);
  };

  Index places[ITEMS];
  Sum own[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    const int at = i * BLOCK + threadIdx.x;
    places[i] = at < chunk.entries ? read_once(indices + chunk.first_entry + at) - BASE : -1;
    own[i] = at < chunk.entries ? read_once(values + chunk.first_entry + at) : Sum{};
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) own[i] = own[i] * (places[i] < 0 ? Sum{} : x[places[i]]);
  if (chunk.rows == 0) {
#pragma unroll
    for (int i = 1; i < ITEMS; ++i) own[0] = own[0] + own[i];
    const Sum sum = sum_of_run<BLOCK, BLOCK>(own[0]);
    if (threadIdx.x == 0) pieces[blockIdx.x] = sum;
    return;
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) product(i * BLOCK + threadIdx.x) = own[i];
  if (threadIdx.x == 0) long_count = 0;
  __syncthreads();

  for (int row = threadIdx.x; row < chunk.rows; row += BLOCK) {
    const int start = start_of(row);
    const int end = start_of(row + 1);
    if (end - start > kShortRow) {
      long_rows[atomicAdd(&long_count, 1)] = row;
      continue;
    }
    Sum sum{};
    for (int at = start; at < end; ++at) sum = sum + product(at);
    finish(row, sum);
  }
  __syncthreads();
  for (int i = threadIdx.x / kWave; i < long_count; i += BLOCK / kWave) {
    const int end = start_of(long_rows[i] + 1);
    Sum sum{};
    for (int at = start_of(long_rows[i]) + threadIdx.x % kWave; at < end; at += kWave)
      sum = sum + product(at);
    sum = sum_of_run<kWave, BLOCK>(sum);
    if (threadIdx.x % kWave == 0) finish(long_rows[i], sum);
  }
}

// Of the blocks for one row's pieces, the first adds them up.
template <int = 0>
__global__ __launch_bounds__(BLOCK) void join_pieces(Real alpha, Real beta,
                                                     const Chunk* __restrict__ chunks,
                                                     const Index* __restrict__ offsets,
                                                     Real* __restrict__ y, const Sum* pieces) {
  const Chunk chunk = chunks[blockIdx.x];
  if (chunk.first_entry != offsets[chunk.first_row] - BASE) return;
  const Index count =
      (offsets[chunk.first_row + 1] - offsets[chunk.first_row] - 1) / (BLOCK * ITEMS) + 1;
  Sum sum{};
  for (Index i = threadIdx.x; i < count; i += BLOCK) sum = sum + pieces[blockIdx.x + i];
  sum = sum_of_run<BLOCK, BLOCK>(sum);
  if (threadIdx.x == 0) y[chunk.first_row] = blend(alpha, sum, beta, y[chunk.first_row]);
}
