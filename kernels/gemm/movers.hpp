// Operands on their way from global to shared memory.
#pragma once

#include "shared_tile.hpp"

namespace tiled {

// Returns one operand, or several, in the format that the matrix cores read.
template <class Operands>
__device__ __forceinline__ Operands for_core(Operands operands) {
#if GEMM_FNUZ_CORE
  unsigned words[(sizeof(Operands) + 3) / 4] = {};
  __builtin_memcpy(words, &operands, sizeof(operands));
  for (unsigned& word : words) word = halved_as_fnuz(word);
  __builtin_memcpy(&operands, words, sizeof(operands));
#endif
  return operands;
}

// Which packs of a slice a thread moves. "Along" is the direction in which the source is
// contiguous; a thread's packs lie kStep apart in the other.
template <int kExtent, bool kAlongK>
struct Share {
  using Tile = SharedTile<kExtent, kAlongK>;

  // An asynchronous copy cannot transpose what it moves.
  static constexpr int kVector = ASYNC && Tile::kTransposes ? 1 : VECTOR;
  static constexpr int kPacksAlong = (kAlongK ? TILE_K : kExtent) / kVector;
  static constexpr int kPacks = kExtent * TILE_K / (kVector * kThreads);
  // For matrix cores a thread transposes a small block, and so can store it in wide pieces.
  static constexpr bool kAdjacent = MATRIX_CORE != CORE_PLAIN && Tile::kTransposes;
  static constexpr int kStep = kAdjacent ? 1 : kThreads / kPacksAlong;
  static_assert(kThreads >= kPacksAlong && kPacks > 0, "every thread moves whole packs");

  // Its part of one slice, in registers.
  using Elements = Pack<Operand, kVector>;
  using Held = typename Bits<sizeof(Elements)>::Type;
  using Staged = Held[kPacks];

  const int along = threadIdx.x % kPacksAlong * kVector;
  const int across = threadIdx.x / kPacksAlong * (kAdjacent ? kPacks : 1);

  __device__ __forceinline__ void store(int /*k_left*/, Staged& staged, Tile& tile) const {
    constexpr int kAcross = !kAdjacent ? 1 : kPacks < Sums::kChunk ? kPacks : Sums::kChunk;
    constexpr int kAlong = Tile::kTransposes ? 1 : kVector;
    Elements packs[kPacks];
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      // The old value would otherwise stay alive, in registers of its own.
      staged[i] = first_used_here(staged[i]);
      packs[i] = same_bits<Elements>(for_core(staged[i]));
    }
#pragma unroll
    for (int i = 0; i < kPacks; i += kAcross) {
#pragma unroll
      for (int v = 0; v < kVector; v += kAlong) {
        Pack<Sums::Stored, kAcross * kAlong> piece;
#pragma unroll
        for (int e = 0; e < kAcross * kAlong; ++e)
          piece[e] = static_cast<Sums::Stored>(packs[i + e / kAlong][v + e % kAlong]);
        store_pack(tile.slot(along + v, across, i * kStep), piece);
      }
    }
  }
};

// Moves the slices of a plain matrix, one after another. `k_left` counts from a slice's start.
//
// Rows of A and columns of B past the edge are left out, since they reach only sums that are not
// stored. A slice that is cut short, or does not consist of whole packs, goes by a slow path.
template <int kExtent, bool kAlongK>
class MatrixMover : public Share<kExtent, kAlongK> {
  using Own = Share<kExtent, kAlongK>;
  using Own::kPacks, Own::kStep, Own::kVector;

 public:
  using Own::across, Own::along;
  using typename Own::Staged, typename Own::Tile;

  __device__ MatrixMover(const Operand* matrix, int leading, int origin, int extent,
                         int first_k = 0)
      : leading_(leading),
        extent_left_(held(extent - origin - (kAlongK ? across : along))),
        most_unpacked_(held(
            is_aligned<kVector>(matrix, leading) && (kAlongK || extent % kVector == 0) ? TILE_K - 1
                                                                                       : kNever)),
        next_(matrix + (kAlongK ? first_k : origin) + along +
              ((kAlongK ? origin : first_k) + static_cast<long long>(across)) * leading_) {}

  __device__ __forceinline__ void fetch(int k_left, Staged& staged) {
    if (is_packed(k_left)) {
#pragma unroll
      for (int i = 0; i < kPacks; ++i) {
        if (exists(i, 0)) staged[i] = *reinterpret_cast<const typename Own::Held*>(source(i));
      }
    }
    next_ += stride();
  }

  // The slice that was fetched last.
  __device__ __forceinline__ void store(int k_left, Staged& staged, Tile& tile) const {
    if (is_packed(k_left)) return Own::store(k_left, staged, tile);
    move_elements(k_left, -stride(), tile);
  }

  template <class Queue>
  __device__ __forceinline__ void copy(int k_left, Tile& tile, Queue& queue) {
    static_assert(sizeof(Operand) == sizeof(typename Tile::Stored), "the copy cannot convert");
    if (is_packed(k_left)) {
#pragma unroll
      for (int i = 0; i < kPacks; ++i) {
        queue.template copy_if<kVector * sizeof(Operand)>(
            exists(i, 0), tile.slot(along, across, i * kStep), source(i));
      }
    } else {
      move_elements(k_left, 0, tile);
    }
    next_ += stride();
  }

 private:
  static constexpr int kNever = 0x7fffffff;

  __device__ __forceinline__ void move_elements(int k_left, long long offset, Tile& tile) const {
    // Else AMD's compiler prepares this rare path in every pass of the main loop.
    k_left = first_used_here(k_left);
    offset = first_used_here(offset);
#pragma unroll 1
    for (int i = 0; i < kPacks; ++i) {
      Operand elements[kVector];
#pragma unroll
      for (int v = 0; v < kVector; ++v) {
        const int k = kAlongK ? along + v : across + i * kStep;
        elements[v] = k < k_left && exists(i, v) ? source(i)[offset + v] : Operand{};
      }
#pragma unroll
      for (int v = 0; v < kVector; ++v)
        *tile.slot(along + v, across + i * kStep) =
            static_cast<Sums::Stored>(for_core(elements[v]));
    }
  }

  __device__ bool is_packed(int k_left) const { return k_left > most_unpacked_; }
  __device__ bool exists(int pack, int element) const {
    return (kAlongK ? pack * kStep : element) < extent_left_;
  }
  __device__ const Operand* source(int pack) const { return next_ + pack * kStep * leading_; }
  __device__ long long stride() const { return TILE_K * (kAlongK ? 1 : leading_); }

  const long long leading_;
  // From this thread's first element on.
  const int extent_left_;
  const int most_unpacked_;
  const Operand* next_;
};

}  // namespace tiled
