// How the threads and registers of a block are divided between producers and consumers, and how
// blocks form clusters.
#pragma once

#include "../../common/hopper.hpp"
#include "../shape.hpp"

namespace tiled {

constexpr int kGroupThreads = 128;
// A team of kThreads consumers computes one tile. Two teams take turns at the matrix cores, so that
// one writes its tile while the other multiplies.
constexpr int kTeams = MATRIX_CORE == CORE_WGMMA_PINGPONG ? 2 : 1;
constexpr int kConsumers = kTeams * kThreads;
// One wave of producers does all the work, but only a whole warpgroup can give its registers away.
constexpr int kProducers = MATRIX_CORE == CORE_WGMMA_SWAPPED ? 32 : kGroupThreads;

// All threads start with the same number of registers. Where that leaves the consumers short, the
// producers give up what they do not need.
constexpr int kLaunchRegisters = 65536 / MIN_BLOCKS / (kConsumers + kProducers) / 8 * 8;
constexpr bool kMovesRegisters = kProducers == kGroupThreads && kLaunchRegisters < 232;
// Stream-K's schedule needs more registers than the plain one. With over two warpgroups, 32 cost
// the consumers none.
constexpr int kStreamKRegisters = kConsumers == 2 * kGroupThreads ? 40 : 32;
constexpr int kProducerRegisters = !GEMM_STORES_BY_TMA   ? 40
                                   : SPLIT_K == STREAM_K ? kStreamKRegisters
                                                         : 24;
constexpr int kConsumerRegisters =
    !kMovesRegisters ? 248
                     : kLaunchRegisters + (kLaunchRegisters - kProducerRegisters) * kProducers /
                                              kConsumers / 8 * 8;

// With CLUSTER 2 or -2, two blocks have neighbouring tiles, and each fetches half of the operand
// that they have in common for both. That is the larger one with 2, and the other with -2. With
// CORE_WGMMA_SWAPPED, A counts as the larger.
constexpr int kSharers = CLUSTER < 0 ? -CLUSTER : CLUSTER;
static_assert(kSharers <= 2, "a copy goes to one block or to two");
constexpr bool kIsBLarger = MATRIX_CORE != CORE_WGMMA_SWAPPED && TILE_N > TILE_M;
constexpr int kClusterM = kIsBLarger == (CLUSTER > 0) ? kSharers : 1;
constexpr int kClusterN = kSharers / kClusterM;

// Where TMA could store C, the parts of split-K are neighbours in the grid, and add up their sums
// themselves. With CORE_WGMMA, they and their pairs form one cluster.
constexpr bool kPartsMeet = GEMM_STORES_BY_TMA && SPLIT_K > 1;
constexpr bool kSplitsInCluster = kPartsMeet && MATRIX_CORE == CORE_WGMMA;
constexpr int kGroupBlocks = kSharers * (kPartsMeet ? SPLIT_K : 1);
constexpr int kClusterBlocks = kSplitsInCluster ? kGroupBlocks : kSharers;
static_assert(kTeams == 1 || SPLIT_K == 1, "teams take whole tiles in turn");

__device__ __forceinline__ int own_part() { return blockIdx.x % kGroupBlocks / kSharers; }

// The rank in the cluster of the first block of this one's pair.
__device__ __forceinline__ int first_sharer() {
  return kSplitsInCluster ? own_part() * kSharers : 0;
}

#if CLUSTER != 1 || (MATRIX_CORE == CORE_WGMMA && SPLIT_K > 1)
#define STREAMED_CLUSTER __cluster_dims__(tiled::kClusterBlocks, 1, 1)
#else
#define STREAMED_CLUSTER
#endif
#define STREAMED_KERNEL \
  STREAMED_CLUSTER __launch_bounds__(tiled::kConsumers + tiled::kProducers, MIN_BLOCKS)

// The shuffle shows the assembler that all lanes agree, so that what follows from the result can
// stay in the uniform registers that wgmma and TMA read.
__device__ __forceinline__ unsigned wave_in_block() {
  return __shfl_sync(~0U, threadIdx.x / 32, 0);
}

}  // namespace tiled
