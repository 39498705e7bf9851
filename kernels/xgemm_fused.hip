// C = activation(alpha * op(A) * op(B) + beta * C + bias) for each matrix of a strided batch.
//
// The bias has one element for each row of C, and is the same for the whole batch. The kernels are
// those of xgemm.hip, with the choices of gemm/epilogue.hpp. With FLOAT8_OPERANDS, A and B have 8
// bits, and `scales` points to the two factors that give their real values.
#define BATCHED 1

#include "gemm/split_k.hpp"

#if GEMM_STREAMS
#include "gemm/streamed.hpp"
#else
#include "gemm/tiled.hpp"
#endif

using namespace tiled;

// The last parameters of each kernel that finishes sums, and the Epilogue that they describe.
#ifdef FLOAT8_OPERANDS
#define EPILOGUE_PARAMETERS Real alpha, Real beta, const Real *bias, const float *scales
#define GIVEN_EPILOGUE (Epilogue{alpha * scales[0] * scales[1], beta, bias})
#else
#define EPILOGUE_PARAMETERS Real alpha, Real beta, const Real *bias
#define GIVEN_EPILOGUE (Epilogue{alpha, beta, bias})
#endif

#if GEMM_STORES_BY_TMA

extern "C" __global__ STREAMED_KERNEL void xgemm_fused_tma(
    int m, int n, int k, int batch, const __grid_constant__ TensorMap a,
    const __grid_constant__ TensorMap a_edge, const __grid_constant__ TensorMap b,
    const __grid_constant__ TensorMap b_edge, const __grid_constant__ TensorMap c_map, Real* c,
    int ldc, long long c_stride, Sum* parts, EPILOGUE_PARAMETERS) {
  const Sizes sizes{m, n, k, batch};
  stream_products(sizes, {{a, a_edge}, {b, b_edge}},
                  writer_for(GIVEN_EPILOGUE, sizes, c_map, {c, ldc, c_stride}, parts));
}

#elif GEMM_STREAMS

static_assert(SPLIT_K == 1, "only the plain GEMM joins the parts of this kernel");

extern "C" __global__ STREAMED_KERNEL void xgemm_fused_streamed(int m, int n, int k, int batch,
                                                                const __grid_constant__ TensorMap a,
                                                                const __grid_constant__ TensorMap b,
                                                                Real* __restrict__ c, int ldc,
                                                                long long c_stride,
                                                                EPILOGUE_PARAMETERS) {
  stream_products({m, n, k, batch}, {{a}, {b}}, RegisterWriter([&](const Work& work) {
                    return Output<Epilogue>(GIVEN_EPILOGUE, c + work.matrix * c_stride, ldc, m, n,
                                            work.origin);
                  }));
}

#elif SPLIT_K == 1

extern "C" __global__ __launch_bounds__(kThreads, kMinResident) void xgemm_fused(
    int m, int n, int k, const Operand* __restrict__ a, int lda, long long a_stride,
    const Operand* __restrict__ b, int ldb, long long b_stride, Real* __restrict__ c, int ldc,
    long long c_stride, EPILOGUE_PARAMETERS) {
  const auto [matrix, origin] = TileOfBatch(blockIdx.x, {m, n, k});
  product(m, n, 0, k, a + matrix * a_stride, lda, b + matrix * b_stride, ldb, origin)
      .write(Output<Epilogue>(GIVEN_EPILOGUE, c + matrix * c_stride, ldc, m, n, origin));
}

#else

extern "C" __global__ __launch_bounds__(kThreads, kMinResident) void xgemm_fused_split(
    int m, int n, int k, int batch, const Operand* __restrict__ a, int lda, long long a_stride,
    const Operand* __restrict__ b, int ldb, long long b_stride, Real* __restrict__ c, int ldc,
    long long c_stride, Sum* __restrict__ parts, EPILOGUE_PARAMETERS) {
  const Part part({m, n, k, batch}, parts);
  if (!part.exists) return;
  const TileOfBatch tile(part.tile, {m, n, k});
  Sums sums = product(m, n, part.span.first, part.span.steps, a + tile.matrix * a_stride, lda,
                      b + tile.matrix * b_stride, ldb, tile.origin);
  if (!part.is_whole) return sums.write(part.output(tile));
  sums.write(Output<Epilogue>(GIVEN_EPILOGUE, c + tile.matrix * c_stride, ldc, m, n, tile.origin));
}

extern "C" __global__ void xgemm_fused_join(int m, int n, int k, int batch,
                                            const Sum* __restrict__ parts, Real* __restrict__ c,
                                            int ldc, long long c_stride, EPILOGUE_PARAMETERS) {
  join_parts({m, n, k, batch}, GIVEN_EPILOGUE, parts, {c, ldc, c_stride});
}

#endif
