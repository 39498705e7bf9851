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
constexpr int kProducerRegisters = GEMM_STORES_BY_TMA ? 24 : 40;
constexpr int kConsumerRegisters =
    !kMovesRegisters ? 248
                     : kLaunchRegisters + (kLaunchRegisters - kProducerRegisters) * kProducers /
                                              kConsumers / 8 * 8;

// With CLUSTER 2, two blocks have neighbouring tiles, and each fetches half of the operand that
// they have in common for both. That is the larger one, except with CORE_WGMMA_SWAPPED, where it is
// always A.
static_assert(CLUSTER <= 2, "a copy goes to one block or to two");
constexpr int kClusterM = MATRIX_CORE != CORE_WGMMA_SWAPPED && TILE_N > TILE_M ? CLUSTER : 1;
constexpr int kClusterN = CLUSTER / kClusterM;

// With CORE_WGMMA, the parts of split-K form a cluster instead, and meet in its shared memory.
constexpr bool kSplitsInCluster = GEMM_STORES_BY_TMA && SPLIT_K > 1;
constexpr int kClusterBlocks = kSplitsInCluster ? SPLIT_K : CLUSTER;
static_assert(!kSplitsInCluster || (CLUSTER == 1 && kTeams == 1), "a cluster has one purpose");

#if CLUSTER > 1 || (GEMM_STORES_BY_TMA && SPLIT_K > 1)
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
