// NVIDIA's instructions for sm_90a, apart from wgmma: TMA, its barriers, and clusters of blocks.
#pragma once

#include "ptx.hpp"

// What an argument of the type tensor_map holds. Its parameter must be __grid_constant__.
struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

namespace ptx {

// True in one lane of the wave, always the same. Unlike after a test of the lane's number, the
// assembler then knows that one thread runs, and does not wrap each TMA instruction in a loop.
__device__ __forceinline__ bool is_elected() {
  int elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected != 0;
}

// Like __syncthreads for `threads` of the block. That function uses the barrier 0.
__device__ __forceinline__ void synchronize_threads(int barrier, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

// A warpgroup returns registers to its block's pool, or waits to take more from it.
template <int kCount>
__device__ __forceinline__ void lower_registers_to() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kCount));
}

template <int kCount>
__device__ __forceinline__ void raise_registers_to() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kCount));
}

// Orders this thread's earlier accesses to shared memory before TMA's later ones. A barrier alone
// does not: an arrival can overtake a load, which then reads what TMA has written since.
__device__ __forceinline__ void fence_before_tma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// The address of the same place in the shared memory of another block of the cluster.
__device__ __forceinline__ unsigned address_in_block(const void* own, int block) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(address)
      : "r"(shared_address(own)), "r"(block));
  return address;
}

// All threads of the cluster meet. This orders no writes, and so need not wait for any.
__device__ __forceinline__ void meet_in_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// Accesses to global memory that other blocks of the same launch use. Each word moves as a whole.
__device__ __forceinline__ void store_relaxed(void* to, Pack<unsigned, 4> words) {
  asm volatile("st.relaxed.gpu.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(words[0]),
               "r"(words[1]), "r"(words[2]), "r"(words[3])
               : "memory");
}

__device__ __forceinline__ Pack<unsigned, 4> load_relaxed(const void* from) {
  Pack<unsigned, 4> r;
  asm volatile("ld.relaxed.gpu.global.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "l"(from)
               : "memory");
  return r;
}

__device__ __forceinline__ void store_releasing(unsigned long long* to, unsigned long long value) {
  asm volatile("st.release.gpu.global.b64 [%0], %1;" ::"l"(to), "l"(value) : "memory");
}

__device__ __forceinline__ unsigned long long load_acquiring(const unsigned long long* from) {
  unsigned long long value;
  asm volatile("ld.acquire.gpu.global.b64 %0, [%1];" : "=l"(value) : "l"(from) : "memory");
  return value;
}

// An mbarrier in shared memory. A phase ends once all have arrived and all announced bytes have
// landed.
class Barrier {
 public:
  __device__ __forceinline__ void expect(int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals));
  }

  // Makes this thread's calls of expect() visible to TMA and to the cluster.
  static __device__ __forceinline__ void publish() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    fence_before_tma();
  }

  __device__ __forceinline__ void arrive_announcing(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                 "r"(bytes)
                 : "memory");
  }

  __device__ __forceinline__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  // Arrives at a barrier by its address, with kInCluster one from address_in_block. A branch around
  // this would hold up the main loop.
  template <bool kInCluster>
  static __device__ __forceinline__ void arrive_if(bool wanted, unsigned address) {
#define HIPTUNE_ARRIVE(space)                                                    \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p mbarrier.arrive." space \
               ".b64 _, [%0]; }" ::"r"(address),                                 \
               "r"(static_cast<int>(wanted))                                     \
               : "memory")
    if constexpr (kInCluster) {
      HIPTUNE_ARRIVE("shared::cluster");
    } else {
      HIPTUNE_ARRIVE("shared");
    }
#undef HIPTUNE_ARRIVE
  }

  __device__ __forceinline__ void wait(int parity) {
    asm volatile(
        "{ .reg .pred over; again: mbarrier.try_wait.parity.shared.b64 over, [%0], %1;"
        "@!over bra again; }" ::"r"(shared_address(this)),
        "r"(parity)
        : "memory");
  }

 private:
  unsigned long long state_;
};

// Writes to the twin of `place` in a block of the cluster, and counts the bytes at that of
// `landed`.
__device__ __forceinline__ void send_to_block(int block, const void* place, Pack<float, 4> values,
                                              const Barrier& landed) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%1, %2, %3, %4}, "
      "[%5];" ::"r"(address_in_block(place, block)),
      "f"(values[0]), "f"(values[1]), "f"(values[2]), "f"(values[3]),
      "r"(address_in_block(&landed, block))
      : "memory");
}

__device__ __forceinline__ void prefetch_map(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Copies a box from a map of `kRank` dimensions, 2 or 3. With kMulticast it goes to the same place
// in the cluster's blocks whose bits are set in `blocks`. What lies outside the tensor arrives as
// zero.
//
// There is no cache hint on purpose. With a policy from createpolicy, even the normal one, the chip
// stops merging the requests of blocks that read the same line, and a GEMM loses up to a third.
template <int kRank, bool kMulticast>
__device__ __forceinline__ void load_box(void* to, const TensorMap& map, int3 corner,
                                         Barrier& landed, unsigned short blocks = 0) {
#define HIPTUNE_LOAD_BOX(rank, coordinates, how, mask)                                  \
  asm volatile("cp.async.bulk.tensor." rank                                             \
               ".shared::cluster.global.mbarrier::complete_tx::bytes" how               \
               " [%0], [%1, " coordinates "], [%5]" mask ";" ::"r"(shared_address(to)), \
               "l"(&map), "r"(corner.x), "r"(corner.y), "r"(corner.z),                  \
               "r"(shared_address(&landed)), "h"(blocks)                                \
               : "memory")
  if constexpr (kRank == 2 && kMulticast) {
    HIPTUNE_LOAD_BOX("2d", "{%2, %3}", ".multicast::cluster", ", %6");
  } else if constexpr (kRank == 2) {
    HIPTUNE_LOAD_BOX("2d", "{%2, %3}", "", "");
  } else if constexpr (kMulticast) {
    HIPTUNE_LOAD_BOX("3d", "{%2, %3, %4}", ".multicast::cluster", ", %6");
  } else {
    HIPTUNE_LOAD_BOX("3d", "{%2, %3, %4}", "", "");
  }
#undef HIPTUNE_LOAD_BOX
}

// Brings a box of a map of three dimensions into the L2 cache.
__device__ __forceinline__ void prefetch_box(const TensorMap& map, int3 corner) {
  asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(&map),
               "r"(corner.x), "r"(corner.y), "r"(corner.z)
               : "memory");
}

// Copies a box to a map of three dimensions. What lies outside the tensor is left out.
__device__ __forceinline__ void store_box(const TensorMap& map, int3 corner, const void* from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(&map),
      "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(shared_address(from))
      : "memory");
}

__device__ __forceinline__ void end_store_group() {
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until all of this thread's groups of stores but the last `kPending` have read their source.
template <int kPending>
__device__ __forceinline__ void wait_for_store_sources() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kPending) : "memory");
}

// A wave moves two blocks of 8 x 8 elements of 16 bits, and transposes each. The first 16 lanes
// each name one line in shared memory.
__device__ __forceinline__ void store_two_transposed(void* line, unsigned first, unsigned second) {
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(shared_address(line)),
      "r"(first), "r"(second)
      : "memory");
}

__device__ __forceinline__ Pack<unsigned, 2> load_two_transposed(const void* line) {
  Pack<unsigned, 2> r;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(r[0]), "=r"(r[1])
               : "r"(shared_address(line))
               : "memory");
  return r;
}

// Transposes a block of 8 x 8 elements of 16 bits, of which each lane has two neighbours.
__device__ __forceinline__ unsigned transposed(unsigned pair) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pair));
  return pair;
}

// Rounds two numbers to 16 bits each in one instruction.
__device__ __forceinline__ unsigned rounded_pair(Half /*type*/, float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

__device__ __forceinline__ unsigned rounded_pair(BFloat16 /*type*/, float low, float high) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

__device__ __forceinline__ void mma_16x8x8(const Pack<double, 4>& a, const Pack<double, 2>& b,
                                           double& c0, double& c1, double& c2, double& c3) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

}  // namespace ptx
