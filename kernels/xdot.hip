// result = x . y, with no conjugation.
//
// BLOCKS_PER_UNIT blocks for each compute unit stride over the vectors. A second kernel adds their
// sums, always in the same order, so the result does not change from run to run.
#include "common/dot.hpp"
#include "common/reduce.hpp"

constexpr int kFinishingThreads = 512;

extern "C" __global__ __launch_bounds__(BLOCK) void xdot(long long n, const Real* __restrict__ x,
                                                         const Real* __restrict__ y, Sum* parts) {
  const Sum sum =
      sum_of_run<BLOCK, BLOCK>(share_of_dot<BLOCK>(x, y, n, true, blockIdx.x, gridDim.x));
  if (threadIdx.x == 0) parts[blockIdx.x] = sum;
}

extern "C" __global__ __launch_bounds__(kFinishingThreads) void xdot_finish(int blocks,
                                                                            const Sum* parts,
                                                                            Real* result) {
  Sum sum{};
  for (int i = threadIdx.x; i < blocks; i += kFinishingThreads) sum = sum + parts[i];
  sum = sum_of_run<kFinishingThreads, kFinishingThreads>(sum);
  if (threadIdx.x == 0) *result = narrow(sum);
}
