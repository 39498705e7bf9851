// C = alpha * A * B + beta * C, column-major, for any m, n and k. direct.hpp has the parameters.
#include "gemm/direct.hpp"

extern "C" __global__ __launch_bounds__(direct::kThreads) void xgemm_direct(
    int m, int n, int k, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ c) {
  direct::gemm(m, n, k, alpha, beta, a, b, c);
}
