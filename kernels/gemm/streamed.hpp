// GEMM on sm_90a. One wave has the copy engine fill a ring of STAGES slices, and the others
// multiply them. A block goes from tile to tile, so the ring refills while a tile is written.
//
// CLUSTER blocks with neighbouring columns each fetch a part of their common slice of A for all.
#pragma once

#include "group_tile.hpp"

#if CLUSTER > 1
#define STREAMED_KERNEL \
  __cluster_dims__(CLUSTER, 1, 1) __launch_bounds__(tiled::kThreads + 32, MIN_BLOCKS)
#else
#define STREAMED_KERNEL __launch_bounds__(tiled::kThreads + 32, MIN_BLOCKS)
#endif

namespace tiled {

class Ring {
 public:
  struct Slice {
    Box a[TILE_M / kBoxSide];
    Box b[TILE_N / kBoxSide];
  };

  // In dynamic shared memory, which must have 1,024 bytes to spare for the swizzle's alignment.
  __device__ Ring() {
    extern __shared__ char memory[];
    __shared__ ptx::Barrier barriers[2 * STAGES];
    slices_ = reinterpret_cast<Slice*>(memory + -ptx::shared_address(memory) % 1024);
    filled_ = barriers;
    emptied_ = barriers + STAGES;
    if (threadIdx.x < STAGES) {
      filled_[threadIdx.x].expect(1);
      emptied_[threadIdx.x].expect(kThreads / 32 * CLUSTER);
    }
    CLUSTER > 1 ? ptx::synchronize_cluster() : __syncthreads();
  }
  // Other blocks may still arrive at this one's barriers.
  __device__ ~Ring() {
    if (CLUSTER > 1) ptx::synchronize_cluster();
  }

  template <bool kLeftAlongK, bool kRightAlongK>
  __device__ __forceinline__ void fill(const TensorMap& a, const TensorMap& b, int2 origin, int k) {
    emptied_[stage_].wait(parity_ ^ 1);
    filled_[stage_].arrive_announcing(sizeof(Slice));
#pragma unroll
    for (int i = 0; i < TILE_M / kBoxSide; i += CLUSTER) {
      const int box = i + blockIdx.x % CLUSTER;
      ptx::copy_box<CLUSTER>(slices_[stage_].a + box, a,
                             corner<kLeftAlongK>(origin.x + box * kBoxSide, k), filled_[stage_]);
    }
#pragma unroll
    for (int box = 0; box < TILE_N / kBoxSide; ++box) {
      ptx::copy_box<1>(slices_[stage_].b + box, b,
                       corner<kRightAlongK>(origin.y + box * kBoxSide, k), filled_[stage_]);
    }
    advance();
  }

  __device__ __forceinline__ const Slice& take() {
    filled_[stage_].wait(parity_);
    const Slice& slice = slices_[stage_];
    advance();
    return slice;
  }

  // The slice that was taken `age` takes ago, where the last has the age 1.
  __device__ __forceinline__ void give_back(int age) {
    ptx::Barrier& emptied = emptied_[stage_ - age + (stage_ < age ? STAGES : 0)];
    if (lane() < CLUSTER) CLUSTER > 1 ? emptied.arrive_in(lane()) : emptied.arrive();
  }

 private:
  template <bool kAlongK>
  static __device__ int2 corner(int index, int k) {
    return kAlongK ? make_int2(k, index) : make_int2(index, k);
  }

  __device__ __forceinline__ void advance() {
    stage_ = stage_ == STAGES - 1 ? 0 : stage_ + 1;
    parity_ ^= stage_ == 0;
  }

  Slice* slices_;
  ptx::Barrier* filled_;
  ptx::Barrier* emptied_;
  int stage_ = 0;
  int parity_ = 0;
};

// Calls `work` with the origin, the number of the part and its span of k, for each of this block's.
template <int kParts, class Work>
__device__ __forceinline__ void for_own_parts(int m, int n, int k, Work work) {
  const int narrowed = (n - 1) / CLUSTER + 1;
  const unsigned tiles = ((m - 1) / TILE_M + 1) * ((narrowed - 1) / TILE_N + 1);
#pragma unroll 1
  for (unsigned i = blockIdx.x / CLUSTER; i < tiles * kParts; i += gridDim.x / CLUSTER) {
    int2 origin = tile_origin(kParts == 1 ? i : i % tiles, m, narrowed);
    origin.y = origin.y * CLUSTER + blockIdx.x % CLUSTER * TILE_N;
    const int part = kParts == 1 ? 0 : i / tiles;
    work(origin, part, span_of<kParts>(part, k));
  }
}

// `output_of` gives the Output for an origin and the number of a part.
template <bool kTransposeA, bool kTransposeB, int kParts, class OutputOf>
__device__ __forceinline__ void stream_products(int m, int n, int k, const TensorMap& a,
                                                const TensorMap& b, OutputOf output_of) {
  Ring ring;
  if (threadIdx.x >= kThreads) {
    for_own_parts<kParts>(m, n, k, [&](int2 origin, int part, Span span) {
#pragma unroll 1
      for (int left = span.steps; left > 0 && lane() == 0; left -= TILE_K)
        ring.fill<kTransposeA, !kTransposeB>(a, b, origin, span.first + span.steps - left);
      __syncwarp();
      output_of(origin, part).for_lines_read(ptx::prefetch);
    });
    return;
  }
  for_own_parts<kParts>(m, n, k, [&](int2 origin, int part, Span span) {
    GroupSums sums;
#pragma unroll 1
    for (int left = span.steps; left > 0; left -= TILE_K) {
      const Ring::Slice& slice = ring.take();
      sums.add_slice<kTransposeA, !kTransposeB>(slice.a, slice.b);
      if (left != span.steps) ring.give_back(2);
    }
    sums.finish();
    if (span.steps > 0) ring.give_back(1);
    sums.write(output_of(origin, part));
  });
}

}  // namespace tiled
