// to = alpha * from^T, column-major. `from` is m x n, `to` is padded_n x padded_m, and what it has
// beyond the transpose becomes zero.
//
// BLOCK threads turn a tile of TILE_M x TILE_N in shared memory, so that reads and writes both run
// along columns, VECTOR elements at a time. Blocks that run together are neighbours in `to` if
// ALONG_OUTPUT is set, and else in `from`.
#include "common/bounds.hpp"
#include "common/line_tile.hpp"
#include "common/real.hpp"

constexpr int kPacks = TILE_M * TILE_N / (VECTOR * BLOCK);

extern "C" __global__ __launch_bounds__(BLOCK) void transpose(int m, int n, int padded_m,
                                                              int padded_n, Real alpha,
                                                              const Real* __restrict__ from,
                                                              Real* __restrict__ to) {
  // The odd length spreads a row over the banks.
  __shared__ Real tile[TILE_N][TILE_M + 1];
  const unsigned tiles = ALONG_OUTPUT ? (padded_n - 1) / TILE_N + 1 : (padded_m - 1) / TILE_M + 1;
  const long long row = (ALONG_OUTPUT ? blockIdx.x / tiles : blockIdx.x % tiles) * TILE_M;
  const long long column = (ALONG_OUTPUT ? blockIdx.x % tiles : blockIdx.x / tiles) * TILE_N;
  const bool inside = row + TILE_M <= m && column + TILE_N <= n;

  with_bounds(inside && m % VECTOR == 0, [&](auto bounds) {
    Pack<Real, VECTOR> packs[kPacks];
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      const int2 at = place_of<TILE_M>(i);
      bounds.load(packs[i], from + row + at.x + (column + at.y) * m,
                  column + at.y < n ? m - row - at.x : 0);
    }
#pragma unroll
    for (int i = 0; i < kPacks * VECTOR; ++i) {
      const int2 at = place_of<TILE_M>(i / VECTOR);
      tile[at.y][at.x + i % VECTOR] = packs[i / VECTOR][i % VECTOR];
    }
  });
  __syncthreads();
  with_bounds(inside && padded_n % VECTOR == 0, [&](auto bounds) {
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      const int2 at = place_of<TILE_N>(i);
      Pack<Real, VECTOR> pack;
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) pack[v] = narrow(widen(alpha) * widen(tile[at.x + v][at.y]));
      bounds.store(to + column + at.x + (row + at.y) * padded_n, pack,
                   row + at.y < padded_m ? padded_n - column - at.x : 0);
    }
  });
}
