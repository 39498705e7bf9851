// Inverts the m x m diagonal blocks of a lower triangular n x n matrix, column-major. The inverses
// lie one after another, and a last block that is cut short is completed by the identity.
//
// A block of threads finds COLUMNS columns of one inverse, with LANES threads for each. With STAGED
// it first copies the triangle to shared memory.
#include "common/triangle.hpp"

constexpr int kThreads = LANES * COLUMNS;

extern "C" __global__ __launch_bounds__(kThreads) void invert(int n, int m,
                                                              const Real* __restrict__ a,
                                                              Real* __restrict__ inverses) {
  extern __shared__ Sum memory[];
  const int groups = (m - 1) / COLUMNS + 1;
  const long long start = static_cast<long long>(blockIdx.x / groups) * m;
  const int first = blockIdx.x % groups * COLUMNS;
  const int column = first + threadIdx.x / LANES;
  const int lane = threadIdx.x % LANES;
  const int size = n - start < m ? n - start : m;
  const Real* const block = a + start * (n + 1LL);
  Sum* const x = memory + threadIdx.x / LANES * m;
  Sum* const staged = memory + COLUMNS * m;

  if (STAGED) {
#pragma unroll 8
    for (int i = first * size + threadIdx.x; i < size * size; i += kThreads) {
      staged[i] = widen(block[i % size + static_cast<long long>(i / size) * n]);
    }
  }
  const auto lower = [&](int row, int i) {
    return STAGED ? staged[row + i * size] : widen(block[row + static_cast<long long>(i) * n]);
  };
  for (int row = lane; row < m; row += LANES) x[row] = row == column ? Sum{1} : Sum{};
  eliminate(lower, first, size, x, lane, LANES);
  for (int row = lane; row < m && column < m; row += LANES) {
    inverses[(start + column) * m + row] =
        narrow(row >= first && row < size ? x[row] / lower(row, row) : x[row]);
  }
}
