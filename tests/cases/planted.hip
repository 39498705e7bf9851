// Each block's sum, with one fault for each MODE but 0. Most of them give the right result.
__global__ void block_sum(int n, const float* x, float* sums) {
  __shared__ float values[128];
  __shared__ int arrived;
  extern __shared__ float spare[];
  const int t = threadIdx.x;
  const int i = blockIdx.x * 128 + t;
  const float own = x[MODE == 1 || i < n ? i : 0];
  if (MODE == 2 && i == 0) sums[-1] = 0;
  if (t == 0) arrived = 0;
  values[t] = i < n ? own : 0;
  if (MODE == 3) values[t + 128] = 0;
  if (MODE == 4) spare[t] = 0;
  if (MODE == 5) atomicAdd(&arrived, 1);
  if (MODE != 6) __syncthreads();
  atomicAdd(&arrived, 1);
  float sum = values[127 - t];
  if (MODE != 7) __syncthreads();
  const int wave = MODE == 10 ? 32 : warpSize;
  for (int distance = wave / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  values[t] = sum;
  if (MODE == 8 && t >= 100) return;
  if (MODE == 9 && t % 2 == 0) {
    __syncthreads();
  } else {
    __syncthreads();
  }
  if (t > 0) return;
  for (int w = warpSize; w < 128; w += warpSize) sum += values[w];
  sums[blockIdx.x] = sum;
}
