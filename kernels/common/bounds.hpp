// One kernel body serves both the blocks inside a matrix and those at its edge.
#pragma once

#include "pack.hpp"

// `left` is how many of the pack's elements exist. It may be negative, or more than the pack holds.
struct Inside {
  template <int kCount, class T>
  __device__ __forceinline__ void load(Pack<T, kCount>& pack, const T* from, long long) const {
    pack = load_pack<kCount>(from);
  }

  template <int kCount, class T>
  __device__ __forceinline__ void store(T* to, const Pack<T, kCount>& pack, long long) const {
    store_pack(to, pack);
  }
};

// Needs no alignment, and reads what does not exist as zero.
struct AtEdge {
  template <int kCount, class T>
  __device__ __forceinline__ void load(Pack<T, kCount>& pack, const T* from, long long left) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) pack[i] = i < left ? from[i] : T{};
  }

  template <int kCount, class T>
  __device__ __forceinline__ void store(T* to, const Pack<T, kCount>& pack, long long left) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (i < left) to[i] = pack[i];
    }
  }
};

// One branch around the whole body, and not one at each load, lets the loads be in flight together.
template <class Body>
__device__ __forceinline__ void with_bounds(bool inside, Body body) {
  if (inside) {
    body(Inside{});
  } else {
    body(AtEdge{});
  }
}
