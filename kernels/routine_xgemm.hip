// Square GEMMs of a range of sizes, each into its own part of `results`. The tuner launches the
// direct kernel below MIN_TILED_SIZE and the tiled one from there on, and times the whole range.
#include "gemm/direct.hpp"
#include "gemm/shape.hpp"

#if GEMM_STREAMS
#include "gemm/streamed.hpp"
#else
#include "gemm/tiled.hpp"
#endif

extern "C" __global__ __launch_bounds__(direct::kThreads) void routine_xgemm_direct(
    int size, long long offset, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ results) {
  direct::gemm(size, size, size, alpha, beta, a, b, results + offset);
}

#if GEMM_STORES_BY_TMA

// A map cannot start within its buffer. This one has a third dimension in steps of 16 bytes, along
// which the matrix lies at `offset`.
extern "C" __global__ STREAMED_KERNEL void routine_xgemm_tma(
    int size, long long offset, Real alpha, Real beta, const __grid_constant__ TensorMap a,
    const __grid_constant__ TensorMap b, const __grid_constant__ TensorMap b_edge,
    const __grid_constant__ TensorMap results) {
  using namespace tiled;
  stream_products({size, size, size}, {{a}, {b, b_edge}},
                  TmaWriter({alpha, beta}, results, size, offset / 8));
}

#elif GEMM_STREAMS

extern "C" __global__ STREAMED_KERNEL void routine_xgemm_streamed(
    int size, long long offset, Real alpha, Real beta, const __grid_constant__ TensorMap a,
    const __grid_constant__ TensorMap b, Real* __restrict__ results) {
  using namespace tiled;
  stream_products(
      {size, size, size}, {{a}, {b}}, RegisterWriter([&](const Work& work) {
        return Output<Epilogue>({alpha, beta}, results + offset, size, size, size, work.origin);
      }));
}

#else

extern "C" __global__ __launch_bounds__(
    tiled::kThreads, tiled::kMinResident) void routine_xgemm_tiled(int size, long long offset,
                                                                   Real alpha, Real beta,
                                                                   const Real* __restrict__ a,
                                                                   const Real* __restrict__ b,
                                                                   Real* __restrict__ results) {
  using namespace tiled;
  const int2 origin = tile_origin(blockIdx.x, size, size);
  product(size, size, 0, size, a, size, b, size, origin)
      .write(Output<Epilogue>({alpha, beta}, results + offset, size, size, size, origin));
}

#endif
