// y = alpha * x + y, for any n.
//
// A thread moves ITEMS packs of VECTOR elements, and asks for all of them before it uses the first.
#include "common/pack.hpp"
#include "common/real.hpp"

extern "C" __global__ __launch_bounds__(BLOCK) void xaxpy(long long n, Real alpha,
                                                          const Real* __restrict__ x,
                                                          Real* __restrict__ y) {
  constexpr int kStep = BLOCK * VECTOR;
  const auto updated = [&](Real from_x, Real from_y) {
    return narrow(multiply_add(widen(alpha), widen(from_x), widen(from_y)));
  };
  const long long origin = static_cast<long long>(blockIdx.x) * kStep * ITEMS;
  if (origin + kStep * ITEMS > n) {
    // Only the last block comes here. Unrolled or vectorised, its loop would take longer to compile
    // than the rest.
#pragma unroll 1
    for (long long i = origin + threadIdx.x; i < n; i = first_used_here(i + BLOCK))
      y[i] = updated(x[i], y[i]);
    return;
  }
  const long long first = origin + threadIdx.x * VECTOR;
  Pack<Real, VECTOR> xs[ITEMS];
  Pack<Real, VECTOR> ys[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    xs[i] = load_pack<VECTOR>(x + first + i * kStep);
    ys[i] = load_pack<VECTOR>(y + first + i * kStep);
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
#pragma unroll
    for (int v = 0; v < VECTOR; ++v) ys[i][v] = updated(xs[i][v], ys[i][v]);
    store_pack(y + first + i * kStep, ys[i]);
  }
}
