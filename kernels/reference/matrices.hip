// One thread an element of the result.
#include "wide.hpp"

extern "C" __global__ void xger_reference(int m, int n, Real alpha, const Real* x, const Real* y,
                                          Real* a) {
  const long long i = thread_index();
  if (i / m < n) a[i] = rounded(wide(alpha) * wide(x[i % m]) * wide(y[i / m]) + wide(a[i]));
}

extern "C" __global__ void xgemv_reference(int m, int n, Real alpha, Real beta, const Real* a,
                                           const Real* x, Real* y) {
  const long long i = thread_index();
  if (i < m) update(y[i], alpha, strided_dot(n, a + i, m, x, 1), beta);
}

extern "C" __global__ void xgemv_t_reference(int m, int n, Real alpha, Real beta, const Real* a,
                                             const Real* x, Real* y) {
  const long long i = thread_index();
  if (i < n) update(y[i], alpha, strided_dot(m, a + i * m, 1, x, 1), beta);
}

extern "C" __global__ void copy_reference(int m, int n, int padded_m, int padded_n, Real alpha,
                                          const Real* from, Real* to) {
  const long long row = thread_index() % padded_m;
  const long long column = thread_index() / padded_m;
  if (column >= padded_n) return;
  to[thread_index()] =
      row < m && column < n ? rounded(wide(alpha) * wide(from[row + column * m])) : Real{};
}

extern "C" __global__ void transpose_reference(int m, int n, int padded_m, int padded_n, Real alpha,
                                               const Real* from, Real* to) {
  const long long row = thread_index() / padded_n;
  const long long column = thread_index() % padded_n;
  if (row >= padded_m) return;
  to[thread_index()] =
      row < m && column < n ? rounded(wide(alpha) * wide(from[row + column * m])) : Real{};
}
