// Half precision, and a sum within groups of eight lanes in both vendors' words.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cfloat>
#include <cmath>
#include <limits>

__global__ void halves(const __half2* pairs, half* sums, int groups) {
  const uint i = blockIdx.x * blockDim.x + threadIdx.x;
  const __half2 doubled = i < 8 * groups ? __hadd2(pairs[i], pairs[i]) : __float2half2_rn(0.0f);
  float sum = std::fabs(__low2float(doubled)) + fminf(__high2float(doubled), FLT_MAX);
  sum += __shfl_down(sum, 4, 8);
  sum += __shfl_down_sync(0xffffffff, sum, 2, 8);
  sum += __shfl_xor(sum, 1);
  if (i % 8 == 0 && i < 8 * groups && sum < std::numeric_limits<float>::infinity())
    sums[i / 8] = __float2half(sum);
}
