// For nvcc and Kernel Tuner.
#include <cuda_runtime.h>
#include <stdint.h>

#ifndef kernel_tuner
#define block_size_x 128
#endif
#define tile 1

__constant__ float steps[4];

__global__ void ramp(float* y, const float* x, const float* unused_steps, int32_t n) {
  for (int t = 0; t < tile; ++t) {
    const int i = (blockIdx.x * tile + t) * block_size_x + threadIdx.x;
    if (i < n) y[i] = x[i] + steps[i % 4];
  }
}
