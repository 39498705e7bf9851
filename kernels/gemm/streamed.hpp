// The warp-specialised GEMM for sm_90a. A producer has TMA fill a ring of STAGES slices, and the
// consumers multiply them. The blocks are persistent: each goes from tile to tile, so the ring
// refills while a tile is written.
//
// Sums multiplies slices, of which it may still be reading kSlicesInFlight when add_slice returns.
// A Writer takes them to C:
//   prefetch_old, load_old   The producer fetches C's old values, into the cache and the ring.
//   old_slices               Says how many slices of the ring those take.
//   start, continue_writing  Work that can overlap the main loop, before it and after each slice.
//   add_old, write           Finish a tile. The first takes what load_old put into the ring.
//   finish                   Waits until the block may end.
#pragma once

#if MATRIX_CORE == CORE_WGMMA_SWAPPED
#include "streamed/swapped_wgmma_tile.hpp"
#elif MATRIX_CORE == CORE_MMA_FP64
#include "streamed/fp64_tile.hpp"
#endif

#if MATRIX_CORE == CORE_WGMMA_SWAPPED || MATRIX_CORE == CORE_MMA_FP64
#include "streamed/register_writer.hpp"
#else
#include "streamed/tma_writer.hpp"
#endif

namespace tiled {

template <class Writer>
__device__ __forceinline__ void produce(Sizes sizes, Operands operands, Ring& ring,
                                        const Writer& writer) {
  // C is asked for this many slices before it is needed: soon enough to arrive, and late enough to
  // stay in the cache. It never goes ahead of the slices that the consumers start with.
  constexpr int kLead = 12;
  for_own_work(sizes, [&](const Work& work) {
    const SliceLoader loader(operands, sizes, work);
    const int prefetch_after = max(min(STAGES, work.slices) - 1, work.slices - kLead);
#pragma unroll 1
    for (int i = 0; i < work.slices; ++i) {
      ring.fill(loader.bytes(), [&](Slice& slice, ptx::Barrier& landed) {
        loader.load(slice, work.first_k + i * TILE_K, landed);
      });
      if (i == prefetch_after) writer.prefetch_old(work);
    }
    writer.load_old(ring, work);
  });
}

template <class Writer>
__device__ __forceinline__ void consume(Sizes sizes, Ring& ring, Writer& writer) {
  const int team = wave_in_block() * 32 / kThreads;
  Sums sums;
  unsigned tiles = 0;
  for_own_work(sizes, [&](const Work& work) {
    const unsigned tile = tiles++;
    if (kTeams > 1 && tile % kTeams != team)
      return ring.skip(work.slices + writer.old_slices(work));
    sums.start();
    writer.start(work);
    ring.wait_for_turn(tile);
#pragma unroll 1
    for (int i = 0; i < work.slices; ++i) {
      sums.add_slice(ring.take(), i == 0);
      if (i >= Sums::kSlicesInFlight) ring.give_back(1 + Sums::kSlicesInFlight);
      writer.continue_writing(ring);
    }
    sums.finish();
    if (Sums::kSlicesInFlight > 0 && work.slices > 0) ring.give_back(1);
    writer.add_old(ring, work, sums);
    ring.pass_turn(tile);
    writer.write(ring, work, sums);
  });
}

// The body of a STREAMED_KERNEL.
template <class Writer>
__device__ __forceinline__ void stream_products(Sizes sizes, Operands operands, Writer writer) {
  const int first_thread = wave_in_block() * 32;
  if (first_thread == kConsumers && ptx::is_elected()) {
    ptx::prefetch_map(operands.a.whole);
    ptx::prefetch_map(operands.b.whole);
    if (kTrimsEdges && TRANS_A) ptx::prefetch_map(operands.a.edge);
    if (kTrimsEdges && !TRANS_B) ptx::prefetch_map(operands.b.edge);
  }
  Ring ring;
  // A block must outlive the cluster's accesses to its shared memory, so all meet at the end.
  if (first_thread >= kConsumers) {
    if constexpr (kMovesRegisters) ptx::lower_registers_to<kProducerRegisters>();
    if (first_thread == kConsumers) produce(sizes, operands, ring, writer);
    // This is the meeting in add_other_parts.
    if (kSplitsInCluster) ptx::synchronize_cluster();
    if (kClusterBlocks > 1) ptx::arrive_in_cluster();
    if (kClusterBlocks > 1) ptx::wait_for_cluster();
  } else {
    if constexpr (kMovesRegisters) ptx::raise_registers_to<kConsumerRegisters>();
    consume(sizes, ring, writer);
    if (kClusterBlocks > 1) ptx::arrive_in_cluster();
    writer.finish(ring);
    if (kClusterBlocks > 1) ptx::wait_for_cluster();
  }
}

}  // namespace tiled
