// y = alpha * x + y, for any n.
//
// A thread moves ITEMS packs of VECTOR elements, and asks for all of them before it uses the first.
#include "common/pack.hpp"
#include "common/real.hpp"

constexpr int kPerBlock = BLOCK * ITEMS * VECTOR;

__device__ __forceinline__ Real axpy(Real alpha, Real x, Real y) {
  return convert<Real>(multiply_add(convert<Sum>(alpha), convert<Sum>(x), convert<Sum>(y)));
}

extern "C" __global__ __launch_bounds__(BLOCK) void xaxpy(long long n, Real alpha,
                                                          const Real* __restrict__ x,
                                                          Real* __restrict__ y) {
  const long long origin = static_cast<long long>(blockIdx.x) * kPerBlock;
  if (n - origin < kPerBlock) {
#pragma unroll 1
    for (long long i = origin + threadIdx.x; i < n; i += BLOCK) y[i] = axpy(alpha, x[i], y[i]);
    return;
  }
  const long long first = origin + threadIdx.x * VECTOR;
  Pack<Real, VECTOR> xs[ITEMS];
  Pack<Real, VECTOR> ys[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    xs[i] = load_pack<VECTOR>(x + first + i * BLOCK * VECTOR);
    ys[i] = load_pack<VECTOR>(y + first + i * BLOCK * VECTOR);
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
#pragma unroll
    for (int v = 0; v < VECTOR; ++v) ys[i][v] = axpy(alpha, xs[i][v], ys[i][v]);
    store_pack(y + first + i * BLOCK * VECTOR, ys[i]);
  }
}
