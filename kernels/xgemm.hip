// C = alpha * A * B + beta * C, column-major, for any m, n and k. shape.hpp has the parameters.
#include "gemm/tiled.hpp"

extern "C" __global__ __launch_bounds__(tiled::kThreads, MIN_BLOCKS) void xgemm(
    int m, int n, int k, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ c) {
  tiled::gemm(m, n, k, alpha, beta, a, b, c);
}
