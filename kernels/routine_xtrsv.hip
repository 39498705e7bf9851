// One step of solving A * x = b, with A lower triangular and column-major.
//
// A step solves BLOCK_SIZE unknowns and takes them out of the rows below. Every block of THREADS
// solves the small triangle for itself, which costs less than a second launch would.
#include "common/triangle.hpp"

extern "C" __global__ __launch_bounds__(THREADS) void routine_xtrsv(int n, int start,
                                                                    const Real* __restrict__ a,
                                                                    const Real* __restrict__ b,
                                                                    Sum* rest,
                                                                    Real* __restrict__ x) {
  __shared__ Sum triangle[BLOCK_SIZE][BLOCK_SIZE];
  __shared__ Sum known[BLOCK_SIZE];
  const int size = n - start < BLOCK_SIZE ? n - start : BLOCK_SIZE;
  const Real* const panel = a + static_cast<long long>(start) * n;
  const auto right_side = [&](long long row) { return start == 0 ? widen(b[row]) : rest[row]; };
#pragma unroll 8
  for (int i = threadIdx.x; i < size * size; i += THREADS) {
    triangle[i / size][i % size] =
        widen(panel[start + i % size + static_cast<long long>(i / size) * n]);
  }
  for (int i = threadIdx.x; i < size; i += THREADS) known[i] = right_side(start + i);
  eliminate([&](int row, int i) { return triangle[i][row]; }, 0, size, known, threadIdx.x, THREADS);
  for (int i = threadIdx.x; i < size; i += THREADS) {
    known[i] = known[i] / triangle[i][i];
    if (blockIdx.x == 0) x[start + i] = narrow(known[i]);
  }
  __syncthreads();

  const long long row = start + size + static_cast<long long>(blockIdx.x) * THREADS + threadIdx.x;
  if (row >= n) return;
  Sum sum{};
#pragma unroll 8
  for (long long i = 0; i < BLOCK_SIZE; ++i)
    sum = multiply_add(widen(panel[row + i * n]), known[i], sum);
  rest[row] = right_side(row) - sum;
}
