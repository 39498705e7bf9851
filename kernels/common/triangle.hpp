#pragma once

#include "real.hpp"

// Solves L * x = b by forward substitution, where x starts as b and is zero before row `first`.
// `lanes` threads share one x, and all threads of the block must call this with the same `first`
// and `size`. Each x[i] is left multiplied by L[i][i], which saves a barrier a step.
template <class Lower>
__device__ __forceinline__ void eliminate(Lower lower, int first, int size, Sum* x, int lane,
                                          int lanes) {
  for (int i = first; i < size; ++i) {
    __syncthreads();
    const Sum known = x[i] / lower(i, i);
    for (int row = i + 1 + lane; row < size; row += lanes) x[row] = x[row] - lower(row, i) * known;
  }
  __syncthreads();
}
