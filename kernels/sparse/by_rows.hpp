// CSR, BSR and the ELL formats, in which each row has its own threads. CSR is BSR, and ELL is
// blocked ELL, with blocks of SIDE 1.
#pragma once

#include "common.hpp"

// LANES threads share a row of blocks, which are row-major.
template <int = 0>
__global__ __launch_bounds__(BLOCK) void compressed_rows(
    long long rows, long long columns, Real alpha, Real beta, const Index* __restrict__ offsets,
    const Index* __restrict__ indices, const Real* __restrict__ values, const Real* __restrict__ x,
    Real* __restrict__ y) {
  const long long band = thread_number() / LANES;
  const bool exists = band * SIDE < rows;
  const Index end = exists ? offsets[band + 1] - BASE : 0;
  Sum sums[SIDE] = {};
  for (Index first = exists ? offsets[band] - BASE + threadIdx.x % LANES : 0; first < end;
       first += LANES * ITEMS) {
    Index places[ITEMS];
    Strip strips[ITEMS][SIDE] = {};
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      const Index at = first + i * LANES;
      places[i] = at < end ? read_once(indices + at) - BASE : -1;
#pragma unroll
      for (int r = 0; r < SIDE; ++r) {
        if (at < end) strips[i][r].read(values + (static_cast<long long>(at) * SIDE + r) * SIDE);
      }
    }
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      Strip xs;
      xs.gather(x, places[i], columns);
#pragma unroll
      for (int r = 0; r < SIDE; ++r) sums[r] = strips[i][r].dot(xs, sums[r]);
    }
  }
#pragma unroll
  for (int r = 0; r < SIDE; ++r) {
    const Sum sum = sum_of_run<LANES, BLOCK>(sums[r]);
    const long long row = band * SIDE + r;
    if (threadIdx.x % LANES == 0 && row < rows) y[row] = blend(alpha, sum, beta, y[row]);
  }
}

// A slice has `height` rows of blocks, all padded to one length. It holds their first blocks, then
// their second ones, and so on. Only sliced ELL has more than one. A thread has one row.
template <int = 0>
__global__ __launch_bounds__(BLOCK) void padded_rows(
    long long rows, long long columns, Real alpha, Real beta, long long height,
    const Index* __restrict__ offsets, const Index* __restrict__ indices,
    const Real* __restrict__ values, const Real* __restrict__ x, Real* __restrict__ y) {
  const long long row = thread_number();
  if (row >= rows) return;
  const Index band = row / SIDE;
  const Index slice = SLICE > 0 ? band / (SLICE > 0 ? SLICE : 1) : 0;
  const long long end = offsets[slice + 1] - BASE;
  const Real old = y[row];
  Sum sum{};
  for (long long first = offsets[slice] - BASE + band - slice * SLICE; first < end;
       first += height * ITEMS) {
    Index places[ITEMS];
    Strip strips[ITEMS] = {};
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      const long long at = first + i * height;
      places[i] = at < end ? read_once(indices + at) - BASE : -1;
      if (at < end) strips[i].read(values + (at * SIDE + row % SIDE) * SIDE);
    }
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      Strip xs;
      xs.gather(x, places[i], columns);
      sum = strips[i].dot(xs, sum);
    }
  }
  y[row] = blend(alpha, sum, beta, old);
}
