// For hipcc, with its own main: a template in a namespace, headers, __constant__, dynamic shared
// memory.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <numerics/weights.hpp>
#include <type_traits>
#include <vector>

#include "clamp.hpp"

#define UNROLL 5

namespace numerics {

template <typename T, unsigned BLOCK>
__global__ void filter(const T* __restrict__ in, T* __restrict__ out, std::uint32_t n) {
  static_assert(std::is_same<T, float>::value, "the weights are floats");
  extern __shared__ float window[];
  const int first = int(hipBlockIdx_x * BLOCK) - kTaps / 2;
  for (int i = threadIdx.x; i < BLOCK + kTaps - 1; i += BLOCK)
    window[i] = __ldg(&in[clamped(first + i, n)]);
  __syncthreads();
  T sum = 0;
#pragma unroll UNROLL
  for (int tap = 0; tap < kTaps; ++tap) sum += weights[tap] * window[threadIdx.x + tap];
  const uint64_t i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n) out[i] = GAIN * sum;
}

}  // namespace numerics

static void check(hipError_t error) {
  if (error != hipSuccess) std::printf("%s\n", hipGetErrorString(error));
}

int main() {
  std::vector<float> host(1000);
  float* device = nullptr;
  check(hipMalloc(&device, 2 * sizeof(float) * host.size()));
  numerics::filter<float, 256><<<4, 256, 2048>>>(device, device + 1000, 1000);
  check(hipDeviceSynchronize());
}
