// Operands on their way from global memory, through registers, to shared memory.
#pragma once

#include "shape.hpp"

namespace tiled {

// One operand's slice in shared memory, as [k][row of A or column of B].
template <int kExtent, bool kAlongK>
struct alignas(16) SharedTile {
  // An operand that lies along k is transposed on the way in; the padding spreads those stores
  // over the banks.
  Sum at[TILE_K][kExtent + (kAlongK ? kRun : 0)];
};

// A thread's part of one slice, in registers.
template <int kExtent, bool kAlongK>
class StagedSlice {
 public:
  __device__ __forceinline__ void store(SharedTile<kExtent, kAlongK>& tile) const {
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) {
        const int along = along_ + v;
        const int across = across_ + i * kStep;
        (kAlongK ? tile.at[along][across] : tile.at[across][along]) = widen(staged_[i][v]);
      }
    }
  }

 protected:
  static constexpr int kPacksAlong = (kAlongK ? TILE_K : kExtent) / VECTOR;
  static constexpr int kStep = kThreads / kPacksAlong;
  static constexpr int kPacks = kExtent * TILE_K / (VECTOR * kThreads);
  static_assert(kStep > 0 && kPacks > 0, "every thread moves whole packs");

  __device__ StagedSlice()
      : along_(threadIdx.x % kPacksAlong * VECTOR), across_(threadIdx.x / kPacksAlong) {}

  const int along_;   // this thread's place in the contiguous direction
  const int across_;  // and in the strided one
  Pack<Real, VECTOR> staged_[kPacks];
};

// Fetches the slices of a plain matrix, one after another.
template <int kExtent, bool kAlongK>
class MatrixMover : public StagedSlice<kExtent, kAlongK> {
  using Slice = StagedSlice<kExtent, kAlongK>;
  using Slice::across_, Slice::along_, Slice::kPacks, Slice::kStep, Slice::staged_;

 public:
  __device__ MatrixMover(const Real* matrix, int leading, int origin, int extent)
      : leading_(leading),
        extent_left_(extent - origin),
        whole_(extent_left_ >= kExtent && leading % VECTOR == 0),
        next_(matrix + origin * (kAlongK ? leading_ : 1) + along_ + across_ * leading_) {}

  __device__ __forceinline__ void fetch(int k_left) {
    if (whole_ && k_left >= TILE_K) {
#pragma unroll
      for (int i = 0; i < kPacks; ++i) staged_[i] = load_pack<VECTOR>(next_ + i * kStep * leading_);
    } else {
      fetch_edge((kAlongK ? k_left : extent_left_) - along_,
                 (kAlongK ? extent_left_ : k_left) - across_);
    }
    next_ += TILE_K * (kAlongK ? 1 : leading_);
  }

 private:
  __device__ __forceinline__ void fetch_edge(int along_left, int across_left) {
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) {
        const bool inside = v < along_left && i * kStep < across_left;
        staged_[i][v] = inside ? next_[i * kStep * leading_ + v] : Real{};
      }
    }
  }

  const long long leading_;
  const int extent_left_;
  const bool whole_;
  const Real* next_;
};

}  // namespace tiled
