#include "../common/real.hpp"

extern "C" __global__ void xgemm_reference(int m, int n, int k, Real alpha, Real beta,
                                           const Real* a, const Real* b, Real* c) {
  const long long place = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  const long long row = place % m;
  const long long column = place / m;
  if (column >= n) return;
  WideSum sum{};
  for (long long i = 0; i < k; ++i) {
    sum = multiply_add(convert<WideSum>(a[row + i * m]), convert<WideSum>(b[i + column * k]), sum);
  }
  c[place] = blend(alpha, sum, beta, c[place]);
}
