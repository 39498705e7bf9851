// The kernels of transformer.py. A block takes one token.
__device__ float sum_over_block(float value) {
  __shared__ float parts[BLOCK];
  parts[threadIdx.x] = value;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  __syncthreads();
  const float sum = parts[0];
  __syncthreads();
  return sum;
}

__device__ float inverse_rms(const float* row, int width) {
  float squares = 0;
  for (int i = threadIdx.x; i < width; i += BLOCK) squares += row[i] * row[i];
  return rsqrtf(sum_over_block(squares) / width + 1e-6f);
}

__global__ void rmsnorm(float* y, const float* x, const float* weight, int width) {
  const long row = long(blockIdx.x) * width;
  const float scale = inverse_rms(x + row, width);
  for (int i = threadIdx.x; i < width; i += BLOCK) y[row + i] = x[row + i] * scale * weight[i];
}

// `shares` gets each token's share of the weight's gradient.
__global__ void rmsnorm_backward(float* dx, float* shares, const float* dy, const float* x,
                                 const float* weight, int width) {
  const long row = long(blockIdx.x) * width;
  const float scale = inverse_rms(x + row, width);
  float along = 0;
  for (int i = threadIdx.x; i < width; i += BLOCK) along += dy[row + i] * weight[i] * x[row + i];
  along = sum_over_block(along) * scale * scale / width;
  for (int i = threadIdx.x; i < width; i += BLOCK) {
    dx[row + i] = scale * (dy[row + i] * weight[i] - along * x[row + i]);
    shares[row + i] = dy[row + i] * x[row + i] * scale;
  }
}

// Turns each pair of neighbours by its angle, of which `turns` has the cosine and the sine.
__global__ void rope(float* q, float* k, const float* turns, int width, long stride, int sign) {
  const float* turn = turns + long(blockIdx.x) * width;
  for (int i = 2 * threadIdx.x; i < width; i += 2 * BLOCK) {
    for (int which = 0; which < 2; ++which) {
      float* pair = (which == 0 ? q : k) + blockIdx.x * stride + i;
      const float a = pair[0], b = pair[1], sine = sign * turn[i + 1];
      pair[0] = a * turn[i] - b * sine;
      pair[1] = a * sine + b * turn[i];
    }
  }
}

__global__ void write_cache(float* cache, const float* kv, const long* slots, int width,
                            long stride) {
  for (int i = threadIdx.x; i < width; i += BLOCK)
    cache[slots[blockIdx.x] * width + i] = kv[blockIdx.x * stride + i];
}
