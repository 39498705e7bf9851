// The kernels of a small program, with most kinds of memory that a launch can reach.
#pragma once

#define THREADS 32

__constant__ float weights[4];
__device__ unsigned calls;

struct Rows {
  int count;
  float* const* rows;
};

// Each block repeats the same long sum, so larger blocks are much faster.
template <class Real>
__global__ void blend(Rows in, Real* out, int n, Real scale) {
  __shared__ Real offset;
  if (threadIdx.x == 0) {
    Real sum = 0;
    for (int k = 0; k < 20000; ++k) sum = sum / 2 + weights[k % 4];
    offset = sum;
    if (blockIdx.x == 0) ++calls;
  }
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Real sum = offset;
  for (int row = 0; row < in.count; ++row) sum += scale * in.rows[row][i];
  out[i] = sum;
}

__global__ void clear(float* out) { out[threadIdx.x] = 0; }
