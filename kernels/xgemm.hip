// C = alpha * op(A) * op(B) + beta * C, column-major, for any sizes and leading dimensions.
//
// TRANS_A and TRANS_B say which operands are transposed. With SPLIT_K over 1, that many blocks
// share the k of one tile, and a second kernel adds their sums. gemm/shape.hpp has the other
// parameters.
#if MATRIX_CORE == 5
#include "gemm/streamed.hpp"
#else
#include "gemm/tiled.hpp"
#endif

using namespace tiled;

__device__ __forceinline__ Output<KeepSum> partial(Sum* parts, int part, int m, int n,
                                                   int2 origin) {
  return {{}, parts + static_cast<long long>(m) * n * part, m, m, n, origin};
}

#if MATRIX_CORE == 5 && SPLIT_K == 1

extern "C" __global__ STREAMED_KERNEL void xgemm_streamed(int m, int n, int k, Real alpha,
                                                          Real beta,
                                                          const __grid_constant__ TensorMap a,
                                                          const __grid_constant__ TensorMap b,
                                                          Real* __restrict__ c, int ldc) {
  stream_products<TRANS_A, TRANS_B, 1>(m, n, k, a, b, [&](int2 origin, int /*part*/) {
    return Output<Blend>({alpha, beta}, c, ldc, m, n, origin);
  });
}

#elif MATRIX_CORE == 5

extern "C" __global__ STREAMED_KERNEL void xgemm_streamed_split(int m, int n, int k,
                                                                const __grid_constant__ TensorMap a,
                                                                const __grid_constant__ TensorMap b,
                                                                Sum* __restrict__ parts) {
  stream_products<TRANS_A, TRANS_B, SPLIT_K>(
      m, n, k, a, b, [&](int2 origin, int part) { return partial(parts, part, m, n, origin); });
}

#elif SPLIT_K == 1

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
  const Span span = span_of<SPLIT_K>(blockIdx.y, k);
  product<TRANS_A, TRANS_B>(m, n, span.first, span.steps, a, lda, b, ldb, origin)
      .write(partial(parts, blockIdx.y, m, n, origin));
}

#endif

#if SPLIT_K > 1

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
