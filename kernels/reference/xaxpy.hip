#include "../common/real.hpp"

extern "C" __global__ void xaxpy_reference(long long n, Real alpha, const Real* x, Real* y) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= n) return;
  y[i] = convert<Real>(convert<WideSum>(alpha) * convert<WideSum>(x[i]) + convert<WideSum>(y[i]));
}
