// C = alpha * op(A) * op(B) + beta * C, column-major, for any sizes and leading dimensions.
//
// TRANS_A and TRANS_B say which operands are transposed. With SPLIT_K over 1, that many blocks
// share the k of one tile, and a second kernel adds their sums. gemm/shape.hpp has the other
// parameters.
#include "gemm/tiled.hpp"

using namespace tiled;

#if SPLIT_K == 1

extern "C" __global__ __launch_bounds__(kThreads, MIN_BLOCKS) void xgemm(
    int m, int n, int k, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ c, int lda, int ldb, int ldc) {
  const int2 origin = tile_origin(blockIdx.x, m, n);
  product<TRANS_A, TRANS_B>(m, n, 0, k, a, lda, b, ldb, origin)
      .write(Output<Blend>({alpha, beta}, c, ldc, m, n, origin));
}

#else

extern "C" __global__ __launch_bounds__(kThreads, MIN_BLOCKS) void xgemm_split(
    int m, int n, int k, const Real* __restrict__ a, const Real* __restrict__ b,
    Sum* __restrict__ parts, int lda, int ldb) {
  const int2 origin = tile_origin(blockIdx.x, m, n);
  const long long share = ((k - 1) / (TILE_K * SPLIT_K) + 1) * TILE_K;
  const int first = blockIdx.y * share < k ? blockIdx.y * share : 0;
  const int steps = blockIdx.y * share < k ? min(static_cast<int>(share), k - first) : 0;
  product<TRANS_A, TRANS_B>(m, n, first, steps, a, lda, b, ldb, origin)
      .write(
          Output<KeepSum>({}, parts + static_cast<long long>(m) * n * blockIdx.y, m, m, n, origin));
}

extern "C" __global__ void xgemm_join(int m, int n, Real alpha, Real beta,
                                      const Sum* __restrict__ parts, Real* __restrict__ c,
                                      int ldc) {
  const long long count = static_cast<long long>(m) * n;
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Sum sum{};
#pragma unroll 32
  for (int part = 0; part < SPLIT_K; ++part) sum = sum + parts[part * count + i];
  Real& result = c[i % m + i / m * ldc];
  result = blend(alpha, sum, beta, result);
}

#endif
