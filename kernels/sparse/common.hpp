// What the kernels of all formats share. Stored indices and offsets count from BASE.
#pragma once

#include "../common/pack.hpp"
#include "../common/reduce.hpp"

#if INDEX_BITS == 64
using Index = long long;
#else
using Index = int;
#endif

constexpr int kWave = HIPTUNE_WAVE_SIZE;

__device__ __forceinline__ long long thread_number() {
  return static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
}

// The matrix is read once. With STREAM it says so, and leaves the caches to x.
template <class T>
__device__ __forceinline__ T read_once(const T* from) {
#if STREAM && defined(__CUDACC_RTC__)
  if constexpr (sizeof(T) == 4) return same_bits<T>(__ldcs(reinterpret_cast<const int*>(from)));
  if constexpr (sizeof(T) == 8) return same_bits<T>(__ldcs(reinterpret_cast<const int2*>(from)));
  if constexpr (sizeof(T) == 16) return same_bits<T>(__ldcs(reinterpret_cast<const int4*>(from)));
#elif STREAM && defined(__AMDGCN__)
  using Word = typename Bits<sizeof(T)>::Type;
  if constexpr (sizeof(T) <= 16)
    return same_bits<T>(__builtin_nontemporal_load(reinterpret_cast<const Word*>(from)));
#endif
  return *from;
}

// One row of a block of SIDE x SIDE, whose columns start at SIDE * column. Padding has a negative
// column.
struct Strip {
  static constexpr int kRun = SIDE == 3 ? 1 : SIDE;

  Pack<Real, kRun> runs[SIDE / kRun];

  __device__ __forceinline__ void read(const Real* from) {
#pragma unroll
    for (int i = 0; i < SIDE / kRun; ++i)
      runs[i] = read_once(reinterpret_cast<const Pack<Real, kRun>*>(from) + i);
  }

  __device__ __forceinline__ void gather(const Real* x, Index column, Index columns) {
    const Index first = column * SIDE;
#pragma unroll
    for (int i = 0; i < SIDE / kRun; ++i) runs[i] = {};
    if (column < 0) return;
    if (SIDE == 1 || first + SIDE <= columns) {
#pragma unroll
      for (int i = 0; i < SIDE / kRun; ++i) runs[i] = load_pack<kRun>(x + first + i * kRun);
      return;
    }
#pragma unroll
    for (int i = 0; i < SIDE; ++i) {
      if (first + i < columns) runs[i / kRun][i % kRun] = x[first + i];
    }
  }

  __device__ __forceinline__ Sum dot(const Strip& other, Sum sum) const {
#pragma unroll
    for (int i = 0; i < SIDE; ++i)
      sum = multiply_add(runs[i / kRun][i % kRun], other.runs[i / kRun][i % kRun], sum);
    return sum;
  }
};
