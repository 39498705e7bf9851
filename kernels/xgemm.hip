// C = alpha * op(A) * op(B) + beta * C, column-major, for any sizes and leading dimensions.
//
// gemm/shape.hpp has the parameters. With SPLIT_K over 1, that many blocks share the k of one tile,
// and with STREAM_K only the last wave's tiles are shared. A second kernel adds up the parts,
// except where TMA stores C.
#include "gemm/split_k.hpp"

#if GEMM_STREAMS
#include "gemm/streamed.hpp"
#else
#include "gemm/tiled.hpp"
#endif

using namespace tiled;

#if GEMM_STORES_BY_TMA

extern "C" __global__ STREAMED_KERNEL void xgemm_tma(int m, int n, int k, Real alpha, Real beta,
                                                     const __grid_constant__ TensorMap a,
                                                     const __grid_constant__ TensorMap a_edge,
                                                     const __grid_constant__ TensorMap b,
                                                     const __grid_constant__ TensorMap b_edge,
                                                     const __grid_constant__ TensorMap c_map,
                                                     Real* c, int ldc, Sum* parts) {
  stream_products({m, n, k}, {{a, a_edge}, {b, b_edge}},
                  writer_for({alpha, beta}, {m, n, k}, c_map, {c, ldc}, parts));
}

#elif GEMM_STREAMS && SPLIT_K == 1

extern "C" __global__ STREAMED_KERNEL void xgemm_streamed(int m, int n, int k, Real alpha,
                                                          Real beta,
                                                          const __grid_constant__ TensorMap a,
                                                          const __grid_constant__ TensorMap b,
                                                          Real* __restrict__ c, int ldc) {
  stream_products({m, n, k}, {{a}, {b}}, RegisterWriter([&](const Work& work) {
                    return Output<Epilogue>({alpha, beta}, c, ldc, m, n, work.origin);
                  }));
}

#elif GEMM_STREAMS

extern "C" __global__ STREAMED_KERNEL void xgemm_streamed_split(int m, int n, int k,
                                                                const __grid_constant__ TensorMap a,
                                                                const __grid_constant__ TensorMap b,
                                                                Sum* __restrict__ parts) {
  stream_products({m, n, k}, {{a}, {b}}, RegisterWriter([&](const Work& work) {
                    return partial_output(parts, work.part, m, n, work.origin);
                  }));
}

#elif SPLIT_K == 1

extern "C" __global__ __launch_bounds__(kThreads, kMinResident) void xgemm(
    int m, int n, int k, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ c, int lda, int ldb, int ldc) {
  const int2 origin = tile_origin(blockIdx.x, m, n);
  product(m, n, 0, k, a, lda, b, ldb, origin)
      .write(Output<Epilogue>({alpha, beta}, c, ldc, m, n, origin));
}

#else

extern "C" __global__ __launch_bounds__(kThreads, kMinResident) void xgemm_split(
    int m, int n, int k, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ c, int lda, int ldb, int ldc,
    Sum* __restrict__ parts) {
  const Part part({m, n, k}, parts);
  if (!part.exists) return;
  const TileOfBatch tile(part.tile, {m, n, k});
  Sums sums = product(m, n, part.span.first, part.span.steps, a, lda, b, ldb, tile.origin);
  if (part.is_whole) return sums.write(Output<Epilogue>({alpha, beta}, c, ldc, m, n, tile.origin));
  sums.write(part.output(tile));
}

#endif

#if SPLIT_K != 1 && !GEMM_STORES_BY_TMA

extern "C" __global__ void xgemm_join(int m, int n, int k, Real alpha, Real beta,
                                      const Sum* __restrict__ parts, Real* __restrict__ c,
                                      int ldc) {
  join_parts({m, n, k}, {alpha, beta}, parts, {c, ldc});
}

#endif
