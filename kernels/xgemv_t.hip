// y = alpha * A^T * x + beta * y, with A column-major and m x n.
//
// A team of BLOCK_M threads takes the dot product of one column with x, as dot.hpp explains, and a
// block holds BLOCK_N teams.
#include "common/dot.hpp"
#include "common/reduce.hpp"

constexpr int kThreads = BLOCK_M * BLOCK_N;

extern "C" __global__ __launch_bounds__(kThreads) void xgemv_t(int m, int n, Real alpha, Real beta,
                                                               const Real* __restrict__ a,
                                                               const Real* __restrict__ x,
                                                               Real* __restrict__ y) {
  const long long column = static_cast<long long>(blockIdx.x) * BLOCK_N + threadIdx.x / BLOCK_M;
  const Sum share =
      share_of_dot<BLOCK_M>(a + column * m, x, column < n ? m : 0, m % VECTOR == 0, 0, 1);
  const Sum sum = sum_of_run<BLOCK_M, kThreads>(share);
  if (threadIdx.x % BLOCK_M == 0 && column < n) y[column] = blend(alpha, sum, beta, y[column]);
}
