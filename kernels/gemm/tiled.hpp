// GEMM through shared memory. shape.hpp has the parameters.
#pragma once

#include "movers.hpp"
#include "thread_tile.hpp"

namespace tiled {

template <class LeftMover>
__device__ __forceinline__ ThreadTile multiply(LeftMover& a_mover,
                                               MatrixMover<TILE_N, true>& b_mover, int k) {
  __shared__ SharedTile<TILE_M, false> a_tiles[STAGES];
  __shared__ SharedTile<TILE_N, true> b_tiles[STAGES];
  ThreadTile sums;
  // The first pass only fetches. Later ones fetch the next slice while they multiply this one.
  int stage = 0;
#pragma unroll 1
  for (int k_left = k; k_left > -TILE_K; k_left -= TILE_K) {
    a_mover.fetch(k_left);
    b_mover.fetch(k_left);
    if (k_left != k) {
      constexpr int kUnroll = UNROLL;
#pragma unroll kUnroll
      for (int i = 0; i < TILE_K; ++i) sums.add_product(a_tiles[stage].at[i], b_tiles[stage].at[i]);
    }
    if (STAGES == 1) __syncthreads();
    stage = (stage + 1) % STAGES;
    a_mover.store(a_tiles[stage]);
    b_mover.store(b_tiles[stage]);
    __syncthreads();
  }
  return sums;
}

__device__ __forceinline__ void gemm(int m, int n, int k, Real alpha, Real beta, const Real* a,
                                     const Real* b, Real* c) {
  const int2 origin = tile_origin(blockIdx.x, m, n);
  MatrixMover<TILE_M, false> a_mover(a, m, origin.x, m);
  MatrixMover<TILE_N, true> b_mover(b, k, origin.y, n);
  multiply(a_mover, b_mover, k).write(alpha, beta, c, m, n, origin);
}

}  // namespace tiled
