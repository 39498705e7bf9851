// Stream-K: the tiles that do not make a whole wave of blocks are cut along k, so that their last
// wave fills the device too.
//
// Each such tile has the same parts: a few main ones, each for a block of its own, and perhaps a
// short tail. The blocks that are left take several tails each. An even cut of all the remaining
// work would put every block at another k, where no two of them share operands in the cache.
#pragma once

#include "shape.hpp"

namespace tiled {

class LastWave {
 public:
  // The device runs `slots` blocks at once. Handing a part's sums over takes as long as `handover`
  // steps of k, by which all parts but the first are shorter.
  __device__ LastWave(unsigned tiles, unsigned slots, int k, unsigned handover)
      : k_(k), slices_((k + (TILE_K - 1U)) / TILE_K), tiles_(tiles % slots) {
    if (tiles_ > 0) cut(slots, min(handover / TILE_K, slices_ / 16));
    if (parts() == 1) tiles_ = 0;
    first_tile_ = tiles - tiles_;
  }

  // The tiles before the first are not cut.
  __device__ unsigned first_tile() const { return first_tile_; }
  __device__ unsigned tiles() const { return tiles_; }
  __device__ unsigned main_parts() const { return main_parts_; }
  __device__ unsigned parts() const { return main_parts_ + (tail_ > 0); }

  __device__ Span span(unsigned part) const {
    const int first = part == 0 ? 0 : start_of(part) * TILE_K;
    const int end = part + 1 < parts() ? start_of(part + 1) * TILE_K : k_;
    return {first, end - first};
  }

 private:
  __device__ void cut(unsigned slots, unsigned handover) {
    // Each further part costs its sums' way through memory, which only a long k repays.
    const unsigned most_parts = min(2 + min(k_ / 2048U, 2U), slices_);
    main_parts_ = min(slots / tiles_, most_parts);
    const unsigned spare = slots - main_parts_ * tiles_;
    if (spare > 0 && spare < tiles_) {
      const unsigned tails_per_block = (tiles_ + spare - 1) / spare;
      const unsigned turn =
          (slices_ + main_parts_ * handover) / (main_parts_ * tails_per_block + 1);
      if (turn >= handover + 2) tail_ = turn - handover;
    }
    share_ = (slices_ - tail_ - handover) / main_parts_;
  }

  // In slices. The first part takes what the others leave.
  __device__ unsigned start_of(unsigned part) const {
    return slices_ - tail_ - (main_parts_ - part) * share_;
  }

  int k_;
  unsigned slices_;
  unsigned tiles_;
  unsigned first_tile_;
  unsigned main_parts_ = 1;
  unsigned share_ = 0;
  unsigned tail_ = 0;
};

}  // namespace tiled
