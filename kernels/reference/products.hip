// One thread an element of the result.
#include "wide.hpp"

__device__ inline void gemm(int m, int n, int k, Real alpha, Real beta, const Real* a,
                            const Real* b, Real* c) {
  const long long i = thread_index();
  if (i / m < n) update(c[i], alpha, strided_dot(k, a + i % m, m, b + i / m * k, 1), beta);
}

extern "C" __global__ void xgemm_reference(int m, int n, int k, Real alpha, Real beta,
                                           const Real* a, const Real* b, Real* c, int lda, int ldb,
                                           int ldc, int a_transposed, int b_transposed) {
  const long long row = thread_index() % m;
  const long long column = thread_index() / m;
  if (column >= n) return;
  update(c[row + column * ldc], alpha,
         strided_dot(k, a + row * (a_transposed ? lda : 1), a_transposed ? 1 : lda,
                     b + column * (b_transposed ? 1 : ldb), b_transposed ? ldb : 1),
         beta);
}

extern "C" __global__ void xgemm_direct_reference(int m, int n, int k, Real alpha, Real beta,
                                                  const Real* a, const Real* b, Real* c) {
  gemm(m, n, k, alpha, beta, a, b, c);
}

extern "C" __global__ void routine_xgemm_reference(int size, long long offset, Real alpha,
                                                   Real beta, const Real* a, const Real* b,
                                                   Real* results) {
  gemm(size, size, size, alpha, beta, a, b, results + offset);
}

extern "C" __global__ void xconvgemm_reference(int channels, int height, int width, int kernel_h,
                                               int kernel_w, int num_kernels, int batch_count,
                                               const Real* images, const Real* weights,
                                               Real* results) {
  const int result_w = width - kernel_w + 1;
  const int result_h = height - kernel_h + 1;
  const long long x = thread_index() % result_w;
  const long long y = thread_index() / result_w % result_h;
  const long long kernel = thread_index() / result_w / result_h % num_kernels;
  const long long image = thread_index() / result_w / result_h / num_kernels;
  if (image >= batch_count) return;
  Wide sum{};
  for (int channel = 0; channel < channels; ++channel) {
    for (int down = 0; down < kernel_h; ++down) {
      const Real* pixels = images + ((image * channels + channel) * height + y + down) * width + x;
      const Real* line = weights + ((kernel * channels + channel) * kernel_h + down) * kernel_w;
      sum = sum + strided_dot(kernel_w, pixels, 1, line, 1);
    }
  }
  results[thread_index()] = rounded(sum);
}
