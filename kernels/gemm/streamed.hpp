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

#include "output.hpp"

#if MATRIX_CORE == CORE_WGMMA_SWAPPED
#include "streamed/swapped_wgmma_tile.hpp"
#elif MATRIX_CORE == CORE_MMA_FP64
#include "streamed/fp64_tile.hpp"
#endif

#if MATRIX_CORE == CORE_WGMMA_SWAPPED || MATRIX_CORE == CORE_MMA_FP64
#include "streamed/register_writer.hpp"
#elif SPLIT_K == STREAM_K
#include "streamed/stream_k_writer.hpp"
#elif SPLIT_K > 1
#include "streamed/split_writer.hpp"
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
  Schedule schedule(sizes);
  Work work = schedule.first();
  work.origin = make_int2(held(work.origin.x), held(work.origin.y));
  ring.wait_until_set_up();
#pragma unroll 1
  for (; work.exists; work = schedule.next()) {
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
  }
}

template <class Writer>
__device__ __forceinline__ void consume(Sizes sizes, Ring& ring, Writer& writer) {
  const int team = wave_in_block() * 32 / kThreads;
  Sums sums;
  Schedule schedule(sizes);
  unsigned tile = 0;
#pragma unroll 1
  for (Work work = schedule.first(); work.exists; work = schedule.next(), ++tile) {
    if (kTeams > 1 && tile % kTeams != team) {
      ring.skip(work.slices + writer.old_slices(work));
      continue;
    }
    sums.start();
    writer.start(ring, work);
    ring.wait_for_turn(tile);
#pragma unroll 1
    for (int i = 0; i < work.slices; ++i) {
      sums.add_slice(ring.take(), i == 0);
      ring.give_back(i >= Sums::kSlicesInFlight);
      writer.continue_writing(ring);
    }
    sums.finish();
    if (Sums::kSlicesInFlight > 0) ring.give_back(work.slices > 0);
    writer.add_old(ring, work, sums);
    ring.pass_turn(tile);
    writer.write(ring, work, sums);
  }
}

// The body of a STREAMED_KERNEL.
template <class Writer>
__device__ __forceinline__ void stream_products(Sizes sizes, Operands operands, Writer writer) {
  const int first_thread = wave_in_block() * 32;
  if (first_thread == kConsumers && ptx::is_elected()) {
    ptx::prefetch_map(operands.a.whole);
    ptx::prefetch_map(operands.b.whole);
  }
  Ring ring;
  if (first_thread >= kConsumers) {
    if constexpr (kMovesRegisters) ptx::lower_registers_to<kProducerRegisters>();
    if (first_thread == kConsumers) {
      produce(sizes, operands, ring, writer);
    } else {
      ring.wait_until_set_up();
    }
    // This is the meeting in cluster_sum.hpp.
    if (kSplitsInCluster) ptx::meet_in_cluster();
    if (kSharers > 1 && first_thread == kConsumers) ring.wait_until_empty();
  } else {
    ring.set_up();
    ring.wait_until_set_up();
    if constexpr (kMovesRegisters) ptx::raise_registers_to<kConsumerRegisters>();
    consume(sizes, ring, writer);
    writer.finish(ring);
  }
}

#if GEMM_STORES_BY_TMA

// The Writer that suits SPLIT_K. `map` describes the same matrices as `c`.
__device__ __forceinline__ auto writer_for(Epilogue epilogue, Sizes sizes, const TensorMap& map,
                                           Destination c, void* workspace) {
#if SPLIT_K == STREAM_K
  return StreamKWriter(TmaWriter(epilogue, map, sizes.m), workspace);
#elif SPLIT_K > 1
  return SplitWriter(epilogue, sizes, c, workspace);
#else
  return TmaWriter(epilogue, map, sizes.m);
#endif
}

#endif

}  // namespace tiled
