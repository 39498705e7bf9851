// y = alpha * x + y, for any n.
//
// A thread moves ITEMS packs of VECTOR elements, and asks for all of them before it uses the first.
#include "common/bounds.hpp"
#include "common/real.hpp"

extern "C" __global__ __launch_bounds__(BLOCK) void xaxpy(long long n, Real alpha,
                                                          const Real* __restrict__ x,
                                                          Real* __restrict__ y) {
  constexpr int kStep = BLOCK * VECTOR;
  const long long origin = static_cast<long long>(blockIdx.x) * kStep * ITEMS;
  const long long first = origin + threadIdx.x * VECTOR;
  with_bounds(origin + kStep * ITEMS <= n, [&](auto bounds) {
    Pack<Real, VECTOR> xs[ITEMS];
    Pack<Real, VECTOR> ys[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      bounds.load(xs[i], x + first + i * kStep, n - first - i * kStep);
      bounds.load(ys[i], y + first + i * kStep, n - first - i * kStep);
    }
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) {
        ys[i][v] = narrow(multiply_add(widen(alpha), widen(xs[i][v]), widen(ys[i][v])));
      }
      bounds.store(y + first + i * kStep, ys[i], n - first - i * kStep);
    }
  });
}
