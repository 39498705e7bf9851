// Split-K whose parts meet in a workspace, and so are bound by neither the size of a cluster nor
// the places where one fits. split_writer.hpp describes the interface.
//
// A tile's blocks are neighbours in the grid, so they run at the same time.
#pragma once

#include "ring.hpp"
#include "workspace.hpp"

namespace tiled {

class PartSum {
 public:
  static_assert(SPLIT_K <= 32, "one lane looks after each part");

  __device__ explicit PartSum(void* workspace)
      : first_slot_(static_cast<Slot*>(workspace) + (blockIdx.x - own_part() * kSharers)) {}

  // The waves start with different quads, so all blocks have work where quads are fewer than parts.
  static __device__ int first_quad() {
    return (own_part() + threadIdx.x / 32 * Sums::kQuads) % SPLIT_K;
  }

  __device__ __forceinline__ void start(Ring& /*ring*/) {
    if constexpr (kMarksSlot) {
#pragma unroll
      for (auto& quads : slot(own_part()).quads)
        ptx::store_relaxed(&quads[threadIdx.x], {{kEmpty, kEmpty, kEmpty, kEmpty}});
      raise_flags();
    }
  }

  __device__ __forceinline__ void add_up(Ring& /*ring*/, const Sums& sums, Quad (&own)[kOwnQuads]) {
#pragma unroll
    for (int i = 0; i < Sums::kQuads; ++i) {
      Words words = same_bits<Words>(sums.quad(i));
#pragma unroll
      for (unsigned& word : words.items) word = min(word, kEmpty - 1);
      ptx::store_relaxed(&slot(own_part()).quads[i][threadIdx.x], words);
    }
    if constexpr (!kMarksSlot) raise_flags();
    slot(own_part()).flags[threadIdx.x].wait_and_lower(lane() < SPLIT_K);
    while (__any_sync(~0U, !try_to_add(own))) {
    }
  }

 private:
  // A fence and a flag after the sums take two more trips to the L2 cache. So a block can mark its
  // slot as empty and raise its flags while it waits for its first slice, and the sums then
  // announce themselves by replacing the marks. Marking a large tile takes longer than that wait.
  static constexpr bool kMarksSlot = TILE_M * TILE_N <= 128 * 64;

  using Words = Pack<unsigned, 4>;
  // A NaN, as is the word below it, which stands in for a sum that has these bits.
  static constexpr unsigned kEmpty = 0xffffffff;

  __device__ Slot& slot(int part) const { return first_slot_[part * kSharers]; }

  __device__ __forceinline__ void raise_flags() const {
    __syncwarp();
    if (lane() < SPLIT_K) slot(lane()).flags[threadIdx.x - lane() + own_part()].raise();
    __syncwarp();
  }

  __device__ __forceinline__ bool try_to_add(Quad (&own)[kOwnQuads]) const {
    unsigned largest = 0;
#pragma unroll
    for (int i = 0; i < kOwnQuads; ++i) {
      const int quad = first_quad() + i * SPLIT_K;
      own[i] = {};
      if ((i + 1) * SPLIT_K > Sums::kQuads && quad >= Sums::kQuads) break;
#pragma unroll
      for (int part = 0; part < SPLIT_K; ++part) {
        const Words words = ptx::load_relaxed(&slot(part).quads[quad][threadIdx.x]);
#pragma unroll
        for (const unsigned word : words.items) largest = max(largest, word);
        add_to(own[i], same_bits<Quad>(words));
      }
    }
    return largest != kEmpty;
  }

  Slot* const first_slot_;
};

}  // namespace tiled
