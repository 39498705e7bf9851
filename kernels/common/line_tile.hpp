// How BLOCK threads share out a tile, line after line, in packs of VECTOR elements.
#pragma once

// Where a thread's i-th pack lies in a tile whose lines are kLength long.
template <int kLength>
__device__ __forceinline__ int2 place_of(int i) {
  const unsigned element = (i * BLOCK + threadIdx.x) * VECTOR;
  return make_int2(element % kLength, element / kLength);
}
