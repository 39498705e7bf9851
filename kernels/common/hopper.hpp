// NVIDIA's instructions for sm_90a: the tensor copy engine, its barriers, and wgmma.
#pragma once

#include "ptx.hpp"

// What an argument of the type tensor_map holds. Its parameter must be __grid_constant__.
struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

namespace ptx {

// In shared memory. A phase ends once all have arrived and all announced bytes have landed.
class Barrier {
 public:
  __device__ __forceinline__ void expect(int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals));
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  __device__ __forceinline__ void arrive_announcing(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                 "r"(bytes)
                 : "memory");
  }

  __device__ __forceinline__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  // At this barrier's twin in a block of the cluster.
  __device__ __forceinline__ void arrive_in(int block) {
    asm volatile(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(shared_address(this)),
        "r"(block)
        : "memory");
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

__device__ __forceinline__ void synchronize_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// To the same place in the first kBlocks blocks of the cluster, or with 1 to this block alone.
// What lies outside the tensor arrives as zero.
template <int kBlocks>
__device__ __forceinline__ void copy_box(void* to, const TensorMap& map, int2 corner,
                                         Barrier& landed) {
#define HIPTUNE_COPY_BOX(how, mask)                                                              \
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes" how \
               " [%0], [%1, {%2, %3}], [%4]" mask ";" ::"r"(shared_address(to)),                 \
               "l"(&map), "r"(corner.x), "r"(corner.y), "r"(shared_address(&landed)),            \
               "h"(static_cast<unsigned short>((1 << kBlocks) - 1))                              \
               : "memory")
  if constexpr (kBlocks == 1) {
    HIPTUNE_COPY_BOX("", "");
  } else {
    HIPTUNE_COPY_BOX(".multicast::cluster", ", %5");
  }
#undef HIPTUNE_COPY_BOX
}

// A 16-bit operand of wgmma in boxes of 64 x 64, as the copy engine leaves them with a swizzle of
// 128 bytes. The strides are those from one box to the next, and over eight lines.
__device__ __forceinline__ unsigned long long boxed_operand(const void* start) {
  constexpr unsigned long long kLayout = 8192ULL / 16 << 16 | 1024ULL / 16 << 32 | 1ULL << 62;
  return kLayout | shared_address(start) % (1 << 18) / 16;
}

// Adds the product of 64 x 16 and 16 x (2 * kCount) to the sums of four waves. A flag says that the
// operand's lines go across k.
template <class T, int kCount>
struct Wgmma;

#define HIPTUNE_SUMS_4(i) "+f"(s[i]), "+f"(s[(i) + 1]), "+f"(s[(i) + 2]), "+f"(s[(i) + 3])
#define HIPTUNE_SUMS_16(i) \
  HIPTUNE_SUMS_4(i), HIPTUNE_SUMS_4((i) + 4), HIPTUNE_SUMS_4((i) + 8), HIPTUNE_SUMS_4((i) + 12)
#define HIPTUNE_SUMS_32(i) HIPTUNE_SUMS_16(i), HIPTUNE_SUMS_16((i) + 16)
#define HIPTUNE_SUMS_64(i) HIPTUNE_SUMS_32(i), HIPTUNE_SUMS_32((i) + 32)
#define HIPTUNE_SUMS_128(i) HIPTUNE_SUMS_64(i), HIPTUNE_SUMS_64((i) + 64)
#define HIPTUNE_TEN(t) \
  "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define HIPTUNE_THIRTY(a, b, c) HIPTUNE_TEN(a) HIPTUNE_TEN(b) HIPTUNE_TEN(c)
#define HIPTUNE_SIXTY HIPTUNE_THIRTY(, 1, 2) HIPTUNE_THIRTY(3, 4, 5)
#define HIPTUNE_OPERANDS_32 "{" HIPTUNE_THIRTY(, 1, 2) "%30,%31}, %32, %33, 1, 1, 1, %34, %35;"
#define HIPTUNE_OPERANDS_64 "{" HIPTUNE_SIXTY "%60,%61,%62,%63}, %64, %65, 1, 1, 1, %66, %67;"
#define HIPTUNE_OPERANDS_128                                \
  "{" HIPTUNE_SIXTY HIPTUNE_THIRTY(6, 7, 8) HIPTUNE_THIRTY( \
      9, 10, 11) "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129, 1, 1, 1, %130, %131;"
#define HIPTUNE_WGMMA(Type, name, count, width)                                            \
  template <>                                                                              \
  struct Wgmma<Type, count> {                                                              \
    template <int kLeftAcross, int kRightAcross>                                           \
    static __device__ __forceinline__ void add(float (&s)[count], unsigned long long left, \
                                               unsigned long long right) {                 \
      asm volatile("wgmma.mma_async.sync.aligned.m64n" #width "k16.f32." name "." name     \
                   " " HIPTUNE_OPERANDS_##count                                            \
                   : HIPTUNE_SUMS_##count(0)                                               \
                   : "l"(left), "l"(right), "n"(kLeftAcross), "n"(kRightAcross));          \
    }                                                                                      \
  };
HIPTUNE_WGMMA(Half, "f16", 32, 64)
HIPTUNE_WGMMA(Half, "f16", 64, 128)
HIPTUNE_WGMMA(Half, "f16", 128, 256)
HIPTUNE_WGMMA(BFloat16, "bf16", 32, 64)
HIPTUNE_WGMMA(BFloat16, "bf16", 64, 128)
HIPTUNE_WGMMA(BFloat16, "bf16", 128, 256)

__device__ __forceinline__ void begin_wgmma_group() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Then waits for all groups but the last `kPending`.
template <int kPending>
__device__ __forceinline__ void end_wgmma_group() {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" ::"n"(kPending)
               : "memory");
}

// The compiler does not know that sums change until they are waited for.
template <int kCount>
__device__ __forceinline__ void settle(float (&sums)[kCount]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum));
}

}  // namespace ptx
