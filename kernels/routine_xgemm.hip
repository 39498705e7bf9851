// Square GEMMs of a range of sizes, each into its own part of `results`. The tuner launches the
// direct kernel below MIN_TILED_SIZE and the tiled one from there on, and times the whole range.
#include "gemm/direct.hpp"

#if MATRIX_CORE == 5
#include "gemm/streamed.hpp"
#else
#include "gemm/tiled.hpp"
#endif

extern "C" __global__ __launch_bounds__(direct::kThreads) void routine_xgemm_direct(
    int size, long long offset, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ results) {
  direct::gemm(size, size, size, alpha, beta, a, b, results + offset);
}

#if MATRIX_CORE == 5

extern "C" __global__ STREAMED_KERNEL void routine_xgemm_streamed(
    int size, long long offset, Real alpha, Real beta, const __grid_constant__ TensorMap a,
    const __grid_constant__ TensorMap b, Real* __restrict__ results) {
  using namespace tiled;
  stream_products<false, false, 1>(size, size, size, a, b, [&](int2 origin, int /*part*/) {
    return Output<Blend>({alpha, beta}, results + offset, size, size, size, origin);
  });
}

#else

extern "C" __global__ __launch_bounds__(tiled::kThreads, MIN_BLOCKS) void routine_xgemm_tiled(
    int size, long long offset, Real alpha, Real beta, const Real* __restrict__ a,
    const Real* __restrict__ b, Real* __restrict__ results) {
  using namespace tiled;
  const int2 origin = tile_origin(blockIdx.x, size, size);
  product<false, false>(size, size, 0, size, a, size, b, size, origin)
      .write(Output<Blend>({alpha, beta}, results + offset, size, size, size, origin));
}

#endif
