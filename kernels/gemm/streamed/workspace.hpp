// The place in global memory where blocks of one launch leave sums for each other.
#pragma once

#include "wgmma_tile.hpp"

namespace tiled {

// A signal from one wave to another. The workspace may hold anything at a launch, so a raised flag
// is a pair of NaNs that no arithmetic gives, and whoever waits for it lowers it again.
class Flag {
 public:
  // The one who sees the flag also sees what this thread, and those that it has met, wrote before.
  __device__ __forceinline__ void raise() { ptx::store_releasing(&state_, kRaised); }

  // The whole wave calls this, and the lanes that have a flag look after it. A loop that only some
  // lanes run would make the assembler serialise wgmma.
  __device__ __forceinline__ void wait_and_lower(bool has_flag) {
    while (__any_sync(~0U, has_flag && ptx::load_acquiring(&state_) != kRaised)) {
    }
    if (has_flag) state_ = 0;
    __syncwarp();
  }

 private:
  static constexpr unsigned long long kRaised = 0xffc5a3e17fa91d37;

  unsigned long long state_;
};

// The sums of one tile as its threads hold them, and a flag for each thread. The tuner's file gives
// the workspace a slot for each block of the grid.
struct Slot {
  Quad quads[Sums::kQuads][kThreads];
  Flag flags[kThreads];
};

}  // namespace tiled
