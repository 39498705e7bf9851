// One operand's slice in shared memory.
#pragma once

#include "shape.hpp"

#if MATRIX_CORE == CORE_PLAIN
#include "thread_tile.hpp"
#else
#include "wave_tile.hpp"
#endif

namespace tiled {

// It holds TILE_K steps of `kExtent` rows of A or columns of B. Reads take a chunk at a time.
template <int kExtent, bool kSourceAlongK>
class alignas(16) SharedTile {
 public:
  using Stored = Sums::Stored;
  static constexpr bool kAlongK = Sums::stores_along_k(kSourceAlongK);
  static constexpr bool kTransposes = kAlongK != kSourceAlongK;

  __device__ __forceinline__ const Stored* at(int index, int k) const {
    const unsigned line = kAlongK ? index : k;
    const unsigned along = kAlongK ? k : index;
    return &lines_[line][SWIZZLE ? along ^ line / kLinesPerTurn % kPhases * kChunk : along];
  }

  // By the place in the source matrix. `further` adds to `across`, and is a constant that should
  // cost no arithmetic.
  __device__ __forceinline__ Stored* slot(int along, int across, int further = 0) {
    if (SWIZZLE && (kTransposes || further % (kLinesPerTurn * kPhases) != 0)) {
      across += further;
      further = 0;
    }
    return const_cast<Stored*>(kSourceAlongK ? at(across, along) : at(along, across)) +
           further * (kTransposes ? 1 : kLength + kPadding);
  }

 private:
  static constexpr int kChunk = Sums::kChunk;
  static constexpr int kLength = kAlongK ? TILE_K : kExtent;
  // The elements that cover all banks once.
  static constexpr int kTurn = 128 / sizeof(Stored);
  static constexpr int kLinesPerTurn = kLength < kTurn ? kTurn / kLength : 1;
  static constexpr int kPhases = kTurn / kLinesPerTurn / kChunk;
  // Lanes meet in a bank only where they go across the lines.
  static constexpr int kPadding =
      !SWIZZLE && (MATRIX_CORE != CORE_PLAIN || kTransposes) ? kChunk : 0;
  static_assert(MATRIX_CORE != CORE_PLAIN || !SWIZZLE, "plain arithmetic reads whole lines");

  Stored lines_[kAlongK ? kExtent : TILE_K][kLength + kPadding];
};

}  // namespace tiled
