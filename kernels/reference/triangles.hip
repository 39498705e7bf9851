// One block of threads a right-hand side.
#include "wide.hpp"

// Replaces x by the solution of lower * solution = x.
__device__ inline void solve(const Real* lower, long long leading, int size, Wide* x) {
  for (int i = 0; i < size; ++i) {
    __syncthreads();
    if (threadIdx.x == 0) x[i] = x[i] / wide(lower[i + i * leading]);
    __syncthreads();
    for (int row = i + 1 + threadIdx.x; row < size; row += blockDim.x) {
      x[row] = x[row] - wide(lower[row + i * leading]) * x[i];
    }
  }
  __syncthreads();
}

extern "C" __global__ void invert_reference(int n, int m, const Real* a, Wide* columns,
                                            Real* inverses) {
  const long long column = blockIdx.x;
  const long long start = column / m * m;
  Wide* const x = columns + column * m;
  for (int row = threadIdx.x; row < m; row += blockDim.x)
    x[row] = row == column % m ? wide(narrow(Sum{1})) : Wide{};
  solve(a + start * (n + 1LL), n, n - start < m ? n - start : m, x);
  for (int row = threadIdx.x; row < m; row += blockDim.x)
    inverses[column * m + row] = rounded(x[row]);
}

extern "C" __global__ void routine_xtrsv_reference(int n, const Real* a, const Real* b,
                                                   Wide* wide_x, Real* x) {
  for (int row = threadIdx.x; row < n; row += blockDim.x) wide_x[row] = wide(b[row]);
  solve(a, n, n, wide_x);
  for (int row = threadIdx.x; row < n; row += blockDim.x) x[row] = rounded(wide_x[row]);
}
