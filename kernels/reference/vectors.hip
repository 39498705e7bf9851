#include "wide.hpp"

extern "C" __global__ void xaxpy_reference(long long n, Real alpha, const Real* x, Real* y) {
  const long long i = thread_index();
  if (i < n) y[i] = rounded(wide(alpha) * wide(x[i]) + wide(y[i]));
}

// In two passes, since one thread alone would take minutes over a long vector.
constexpr int kParts = 4096;

extern "C" __global__ void xdot_reference(long long n, const Real* x, const Real* y, Wide* parts) {
  const long long i = thread_index();
  parts[i] = strided_dot((n - i + kParts - 1) / kParts, x + i, kParts, y + i, kParts);
}

extern "C" __global__ void xdot_reference_finish(const Wide* parts, Real* result) {
  Wide sum{};
  for (int i = 0; i < kParts; ++i) sum = sum + parts[i];
  *result = rounded(sum);
}
