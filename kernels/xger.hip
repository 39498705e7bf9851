// A = alpha * x * y^T + A, column-major, with no conjugation. column_tile.hpp has the parameters.
#include "common/column_tile.hpp"
#include "common/real.hpp"

extern "C" __global__ __launch_bounds__(BLOCK_M* BLOCK_N) void xger(int m, int n, Real alpha,
                                                                    const Real* __restrict__ x,
                                                                    const Real* __restrict__ y,
                                                                    Real* __restrict__ a) {
  const ColumnTile tile(m);
  with_bounds(tile.inside(m, n), [&](auto bounds) {
    Pack<Real, VECTOR> xs;
    Pack<Real, 1> ys[ITEMS];
    Pack<Real, VECTOR> as[ITEMS];
    bounds.load(xs, x + tile.row, m - tile.row);
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      bounds.load(as[i], a + tile.row + tile.column(i) * m, tile.left(i, m, n));
      bounds.load(ys[i], y + tile.column(i), n - tile.column(i));
    }
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      const Sum factor = widen(alpha) * widen(ys[i][0]);
#pragma unroll
      for (int v = 0; v < VECTOR; ++v)
        as[i][v] = narrow(multiply_add(factor, widen(xs[v]), widen(as[i][v])));
      bounds.store(a + tile.row + tile.column(i) * m, as[i], tile.left(i, m, n));
    }
  });
}
