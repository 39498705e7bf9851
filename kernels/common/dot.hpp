#pragma once

#include "bounds.hpp"
#include "real.hpp"

// A thread's share of x . y. The threads of a team, kTeam in all, take ITEMS packs of VECTOR
// elements each from one chunk. The team starts at chunk `first`, and then moves on by `stride`
// chunks.
template <int kTeam>
__device__ __forceinline__ Sum share_of_dot(const Real* x, const Real* y, long long n, bool aligned,
                                            long long first, long long stride) {
  constexpr int kStep = kTeam * VECTOR;
  constexpr int kChunk = kStep * ITEMS;
  Sum sum{};
  const auto add_chunk = [&](auto bounds, long long origin) {
    const long long at = origin + threadIdx.x % kTeam * VECTOR;
    Pack<Real, VECTOR> xs[ITEMS];
    Pack<Real, VECTOR> ys[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      bounds.load(xs[i], x + at + i * kStep, n - at - i * kStep);
      bounds.load(ys[i], y + at + i * kStep, n - at - i * kStep);
    }
#pragma unroll
    for (int i = 0; i < ITEMS * VECTOR; ++i) {
      sum = multiply_add(widen(xs[i / VECTOR][i % VECTOR]), widen(ys[i / VECTOR][i % VECTOR]), sum);
    }
  };
  long long origin = first * kChunk;
#pragma unroll 1
  for (; aligned && origin + kChunk <= n; origin += stride * kChunk) add_chunk(Inside{}, origin);
#pragma unroll 1
  for (; origin < n; origin += stride * kChunk) add_chunk(AtEdge{}, origin);
  return sum;
}
