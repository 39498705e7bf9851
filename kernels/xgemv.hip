// y = alpha * A * x + beta * y, with A column-major and m x n.
//
// A block walks along its rows one tile at a time (column_tile.hpp has those parameters). With
// SPLIT over 1, that many blocks share the rows, and a second kernel adds their sums.
#include "common/column_tile.hpp"
#include "common/real.hpp"

constexpr int kThreads = BLOCK_M * BLOCK_N;

extern "C" __global__ __launch_bounds__(kThreads) void xgemv(int m, int n, Real alpha, Real beta,
                                                             const Real* __restrict__ a,
                                                             const Real* __restrict__ x,
                                                             Real* __restrict__ y,
                                                             Sum* __restrict__ parts) {
  ColumnTile tile(m);
  const long long part = tile.first_column / ColumnTile::kColumns;
  Pack<Sum, VECTOR> sums{};
  const auto add_tile = [&](auto bounds) {
    Pack<Real, VECTOR> as[ITEMS];
    Pack<Real, 1> xs[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      bounds.load(as[i], a + tile.row + tile.column(i) * m, tile.left(i, m, n));
      bounds.load(xs[i], x + tile.column(i), n - tile.column(i));
    }
#pragma unroll
    for (int i = 0; i < ITEMS * VECTOR; ++i) {
      sums[i % VECTOR] = multiply_add(widen(as[i / VECTOR][i % VECTOR]), widen(xs[i / VECTOR][0]),
                                      sums[i % VECTOR]);
    }
    tile.first_column += SPLIT * ColumnTile::kColumns;
  };
#pragma unroll 1
  while (tile.inside(m, n)) add_tile(Inside{});
#pragma unroll 1
  while (tile.first_column < n) add_tile(AtEdge{});

  __shared__ Pack<Sum, VECTOR> lines[kThreads];
  lines[threadIdx.x] = sums;
  __syncthreads();
  for (int row = threadIdx.x; row < ColumnTile::kRows && tile.first_row + row < m;
       row += kThreads) {
    Sum sum{};
    for (int line = 0; line < BLOCK_N; ++line)
      sum = sum + lines[line * BLOCK_M + row / VECTOR][row % VECTOR];
    const long long at = tile.first_row + row;
    if (SPLIT == 1) y[at] = blend(alpha, sum, beta, y[at]);
    if (SPLIT > 1) parts[part * m + at] = sum;
  }
}

extern "C" __global__ void xgemv_finish(int m, Real alpha, Real beta, const Sum* __restrict__ parts,
                                        Real* __restrict__ y) {
  const long long row = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (row >= m) return;
  Sum sum{};
#pragma unroll
  for (long long part = 0; part < SPLIT; ++part) sum = sum + parts[part * m + row];
  y[row] = blend(alpha, sum, beta, y[row]);
}
