// to = alpha * from, column-major. `from` is m x n, and what `to` has beyond that becomes zero.
// column_tile.hpp has the parameters.
#include "common/column_tile.hpp"
#include "common/real.hpp"

extern "C" __global__ __launch_bounds__(BLOCK_M* BLOCK_N) void copy(int m, int n, int padded_m,
                                                                    int padded_n, Real alpha,
                                                                    const Real* __restrict__ from,
                                                                    Real* __restrict__ to) {
  const ColumnTile tile(padded_m);
  with_bounds(tile.inside(m, n) && padded_m % VECTOR == 0, [&](auto bounds) {
    Pack<Real, VECTOR> packs[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; ++i)
      bounds.load(packs[i], from + tile.row + tile.column(i) * m, tile.left(i, m, n));
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) packs[i][v] = narrow(widen(alpha) * widen(packs[i][v]));
      bounds.store(to + tile.row + tile.column(i) * padded_m, packs[i],
                   tile.left(i, padded_m, padded_n));
    }
  });
}
