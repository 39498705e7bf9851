// GEMM through shared memory. shape.hpp has the parameters.
#pragma once

#include "movers.hpp"

#if ASYNC
#include "../common/ptx.hpp"
#endif

namespace tiled {

template <class Left, class Right>
struct Buffers {
  typename Left::Tile a[STAGES];
  typename Right::Tile b[STAGES];
};

#if ASYNC

// Each pass starts the copy of one slice, and multiplies the one from STAGES - 1 passes before.
template <class Left, class Right>
__device__ __forceinline__ Sums multiply(Left& a, Right& b, int k, Buffers<Left, Right>& buffers) {
  constexpr int kLead = (STAGES - 1) * TILE_K;
  Sums sums;
  ptx::CopyQueue queue;
  int filling = 0;
#pragma unroll 1
  for (int k_left = k; k_left > -kLead; k_left -= TILE_K) {
    queue.wait<STAGES - 2>();
    __syncthreads();
    if (k_left > 0) {
      a.copy(k_left, buffers.a[filling], queue);
      b.copy(k_left, buffers.b[filling], queue);
    }
    queue.end_group();
    filling = filling == STAGES - 1 ? 0 : filling + 1;
    if (k_left <= k - kLead) sums.add_slice(buffers.a[filling], buffers.b[filling]);
  }
  return sums;
}

#else

// Each pass fetches one slice into registers while it multiplies the one before.
template <class Left, class Right>
__device__ __forceinline__ Sums multiply(Left& a, Right& b, int k, Buffers<Left, Right>& buffers) {
  Sums sums;
  typename Left::Staged a_staged = {};
  typename Right::Staged b_staged = {};
  int stage = 0;
  int k_left = k;
  const auto pass = [&](bool multiplies) {
    a.fetch(k_left, a_staged);
    b.fetch(k_left, b_staged);
    if (multiplies) sums.add_slice(buffers.a[stage], buffers.b[stage]);
    if (STAGES == 1) __syncthreads();
    stage = (stage + 1) % STAGES;
    if (k_left > 0) {
      a.store(k_left, a_staged, buffers.a[stage]);
      b.store(k_left, b_staged, buffers.b[stage]);
    }
    __syncthreads();
    k_left -= TILE_K;
  };
  // Behind a branch, AMD's compiler moves all sums in and out of the matrix cores' registers.
  if (MATRIX_CORE != CORE_PLAIN) pass(false);
#pragma unroll 1
  while (k_left > -TILE_K) pass(MATRIX_CORE != CORE_PLAIN || k_left != k);
  return sums;
}

#endif

// The block's tile of the product, over `k` steps from `first_k` on, in dynamic shared memory.
__device__ __forceinline__ Sums product(int m, int n, int first_k, int k, const Operand* a, int lda,
                                        const Operand* b, int ldb, int2 origin) {
  using Left = MatrixMover<TILE_M, TRANS_A>;
  using Right = MatrixMover<TILE_N, !TRANS_B>;
  extern __shared__ Pack<int, 4> memory[];
  Left left(a, lda, origin.x, m, first_k);
  Right right(b, ldb, origin.y, n, first_k);
  return multiply(left, right, k, *static_cast<Buffers<Left, Right>*>(pinned_shared(memory)));
}

}  // namespace tiled
