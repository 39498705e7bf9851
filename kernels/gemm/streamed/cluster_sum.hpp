// Split-K with no workspace: the parts form a cluster, and send each other their sums through
// distributed shared memory. split_writer.hpp describes the interface.
#pragma once

#include "ring.hpp"
#include "wgmma_tile.hpp"

namespace tiled {

class PartSum {
 public:
  __device__ explicit PartSum(void* /*workspace*/) {}

  static __device__ int first_quad() { return own_part(); }

  __device__ __forceinline__ void start(Ring& ring) {
    const int quads = (Sums::kQuads - first_quad() + SPLIT_K - 1) / SPLIT_K;
    if (wave_in_block() == 0 && ptx::is_elected())
      ring.sums_landed().arrive_announcing(quads * (SPLIT_K - 1) * kThreads * sizeof(Quad));
  }

  // The quads land where the ring was. Sending them needs no fence, unlike letting others read
  // them.
  __device__ __forceinline__ void add_up(Ring& ring, const Sums& sums, Quad (&own)[kOwnQuads]) {
    Quad* const inbox = static_cast<Quad*>(ring.start()) + threadIdx.x;
    ptx::meet_in_cluster();
#pragma unroll
    for (int i = 0; i < Sums::kQuads; ++i) {
      Quad* const place = inbox + (own_part() * kOwnQuads + i / SPLIT_K) * kThreads;
      if (i % SPLIT_K == own_part()) {
        *place = sums.quad(i);
      } else {
        ptx::send_to_block(i % SPLIT_K * kSharers + blockIdx.x % kSharers, place, sums.quad(i),
                           ring.sums_landed());
      }
    }
    ring.sums_landed().wait(0);
#pragma unroll
    for (int i = 0; i < kOwnQuads; ++i) {
      own[i] = inbox[i * kThreads];
#pragma unroll
      for (int part = 1; part < SPLIT_K; ++part)
        add_to(own[i], inbox[(part * kOwnQuads + i) * kThreads]);
    }
  }
};

}  // namespace tiled
