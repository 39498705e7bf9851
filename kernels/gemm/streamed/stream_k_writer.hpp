// Stream-K with no second kernel. A tile's first part takes over the sums of the others from a
// workspace, in a fixed order, and writes the tile. streamed.hpp describes the interface.
#pragma once

#include "tma_writer.hpp"
#include "workspace.hpp"

namespace tiled {

class StreamKWriter : public TmaWriter {
 public:
  __device__ StreamKWriter(const TmaWriter& writer, void* workspace)
      : TmaWriter(writer), slots_(static_cast<Slot*>(workspace)) {}

  __device__ void add_old(Ring& /*ring*/, const Work& /*work*/, Sums& /*sums*/) {}

  __device__ __forceinline__ void write(Ring& ring, const Work& work, Sums& sums) {
    if (work.part > 0) return hand_over(slot(work, work.part), sums);
    // The last tile's results would occupy the registers that the loads need.
    store_remaining_chunks(ring);
#pragma unroll 1
    for (int part = 1; part <= work.other_parts; ++part) take_over(slot(work, part), sums);
    TmaWriter::add_old(ring, work, sums);
    TmaWriter::write(ring, work, sums);
  }

 private:
  __device__ Slot& slot(const Work& work, int part) const {
    return slots_[(work.cut_tile * work.other_parts + part - 1) * kSharers + blockIdx.x % kSharers];
  }

  static __device__ __forceinline__ void hand_over(Slot& slot, const Sums& sums) {
#pragma unroll
    for (int i = 0; i < Sums::kQuads; ++i)
      ptx::store_relaxed(&slot.quads[i][threadIdx.x], same_bits<Pack<unsigned, 4>>(sums.quad(i)));
    __syncwarp();
    if (lane() == 0) slot.flags[threadIdx.x].raise();
    __syncwarp();
  }

  static __device__ __forceinline__ void take_over(Slot& slot, Sums& sums) {
    slot.flags[threadIdx.x].wait_and_lower(lane() == 0);
#pragma unroll
    for (int i = 0; i < Sums::kQuads; ++i)
      sums.add_quad(i, same_bits<Quad>(ptx::load_relaxed(&slot.quads[i][threadIdx.x])));
  }

  Slot* const slots_;
};

}  // namespace tiled
