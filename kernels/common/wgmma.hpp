// wgmma on sm_90a: a warpgroup of four waves multiplies two operands in shared memory, and adds the
// product to its registers while it goes on.
#pragma once

#include "ptx.hpp"

// Starts the product of 64 x depth and depth x `width`, where the width is a multiple of 8 up to
// 256. It is added to the `width` / 2 floats of `sums`, or replaces them unless `adds`. `types`
// is the text that follows the width in the instruction's name, and `transposes` the text of its
// last operands. This is a macro because each width has its own list of registers.
#define HIPTUNE_WGMMA(width, types, transposes, sums, left, right, adds) \
  HIPTUNE_WGMMA_OF_WIDTH(width, types, transposes, sums, left, right, adds)

// Whether each operand's lines go across k, as `transposes` for the types of 16 bits.
#define HIPTUNE_WGMMA_TRANSPOSES(left, right) ", " HIPTUNE_TEXT(left) ", " HIPTUNE_TEXT(right)
#define HIPTUNE_TEXT(tokens) #tokens

// The descriptors are passed as if they were written, so that they come first and have the same
// numbers at each width.
#define HIPTUNE_WGMMA_OF_WIDTH(width, types, transposes, sums, left, right, adds)                  \
  do {                                                                                             \
    float(&own)[width / 2] = sums;                                                                 \
    unsigned long long operands[] = {ptx::whole_descriptor(left), ptx::whole_descriptor(right)};   \
    int keeps = adds;                                                                              \
    asm volatile(                                                                                  \
        "{ .reg .pred p; setp.ne.b32 p, %2, 0; wgmma.mma_async.sync.aligned.m64n" #width types     \
        " {%3,%4,%5,%6" HIPTUNE_SUMS_##width(HIPTUNE_SUM_NAMES) "}, %0, %1, p, 1, 1" transposes    \
                                                                "; }"                              \
        : "+l"(operands[0]), "+l"(operands[1]),                                                    \
          "+r"(keeps)HIPTUNE_SUM_OPERANDS(3, 4, 5, 6) HIPTUNE_SUMS_##width(HIPTUNE_SUM_OPERANDS)); \
  } while (false)
#define HIPTUNE_SUM_NAMES(a, b, c, d) ",%" #a ",%" #b ",%" #c ",%" #d
#define HIPTUNE_SUM_OPERANDS(a, b, c, d) \
  , "+f"(own[a - 3]), "+f"(own[b - 3]), "+f"(own[c - 3]), "+f"(own[d - 3])

// The operands' numbers of all sums but the first four.
#define HIPTUNE_SUMS_8(each)
#define HIPTUNE_SUMS_16(each) HIPTUNE_SUMS_8(each) each(7, 8, 9, 10)
#define HIPTUNE_SUMS_24(each) HIPTUNE_SUMS_16(each) each(11, 12, 13, 14)
#define HIPTUNE_SUMS_32(each) HIPTUNE_SUMS_24(each) each(15, 16, 17, 18)
#define HIPTUNE_SUMS_40(each) HIPTUNE_SUMS_32(each) each(19, 20, 21, 22)
#define HIPTUNE_SUMS_48(each) HIPTUNE_SUMS_40(each) each(23, 24, 25, 26)
#define HIPTUNE_SUMS_56(each) HIPTUNE_SUMS_48(each) each(27, 28, 29, 30)
#define HIPTUNE_SUMS_64(each) HIPTUNE_SUMS_56(each) each(31, 32, 33, 34)
#define HIPTUNE_SUMS_72(each) HIPTUNE_SUMS_64(each) each(35, 36, 37, 38)
#define HIPTUNE_SUMS_80(each) HIPTUNE_SUMS_72(each) each(39, 40, 41, 42)
#define HIPTUNE_SUMS_88(each) HIPTUNE_SUMS_80(each) each(43, 44, 45, 46)
#define HIPTUNE_SUMS_96(each) HIPTUNE_SUMS_88(each) each(47, 48, 49, 50)
#define HIPTUNE_SUMS_104(each) HIPTUNE_SUMS_96(each) each(51, 52, 53, 54)
#define HIPTUNE_SUMS_112(each) HIPTUNE_SUMS_104(each) each(55, 56, 57, 58)
#define HIPTUNE_SUMS_120(each) HIPTUNE_SUMS_112(each) each(59, 60, 61, 62)
#define HIPTUNE_SUMS_128(each) HIPTUNE_SUMS_120(each) each(63, 64, 65, 66)
#define HIPTUNE_SUMS_136(each) HIPTUNE_SUMS_128(each) each(67, 68, 69, 70)
#define HIPTUNE_SUMS_144(each) HIPTUNE_SUMS_136(each) each(71, 72, 73, 74)
#define HIPTUNE_SUMS_152(each) HIPTUNE_SUMS_144(each) each(75, 76, 77, 78)
#define HIPTUNE_SUMS_160(each) HIPTUNE_SUMS_152(each) each(79, 80, 81, 82)
#define HIPTUNE_SUMS_168(each) HIPTUNE_SUMS_160(each) each(83, 84, 85, 86)
#define HIPTUNE_SUMS_176(each) HIPTUNE_SUMS_168(each) each(87, 88, 89, 90)
#define HIPTUNE_SUMS_184(each) HIPTUNE_SUMS_176(each) each(91, 92, 93, 94)
#define HIPTUNE_SUMS_192(each) HIPTUNE_SUMS_184(each) each(95, 96, 97, 98)
#define HIPTUNE_SUMS_200(each) HIPTUNE_SUMS_192(each) each(99, 100, 101, 102)
#define HIPTUNE_SUMS_208(each) HIPTUNE_SUMS_200(each) each(103, 104, 105, 106)
#define HIPTUNE_SUMS_216(each) HIPTUNE_SUMS_208(each) each(107, 108, 109, 110)
#define HIPTUNE_SUMS_224(each) HIPTUNE_SUMS_216(each) each(111, 112, 113, 114)
#define HIPTUNE_SUMS_232(each) HIPTUNE_SUMS_224(each) each(115, 116, 117, 118)
#define HIPTUNE_SUMS_240(each) HIPTUNE_SUMS_232(each) each(119, 120, 121, 122)
#define HIPTUNE_SUMS_248(each) HIPTUNE_SUMS_240(each) each(123, 124, 125, 126)
#define HIPTUNE_SUMS_256(each) HIPTUNE_SUMS_248(each) each(127, 128, 129, 130)

namespace ptx {

// The low word of the descriptor of an operand as TMA leaves it with a swizzle of 128 bytes. Where
// the lines go across k, the next 64 rows lie 8,192 bytes on. Adding 1 moves its start by 16 bytes.
__device__ __forceinline__ unsigned wgmma_descriptor(const void* start) {
  return (8192 / 16 << 16) + shared_address(start) % (1 << 18) / 16;
}

// The high word is always the same: eight lines take 1,024 bytes, and are swizzled.
__device__ __forceinline__ unsigned long long whole_descriptor(unsigned low) {
  unsigned long long whole;
  asm("mov.b64 %0, {%1, %2};" : "=l"(whole) : "r"(low), "n"(1024 / 16 | 1 << 30));
  return whole;
}

__device__ __forceinline__ void begin_wgmma_group() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Ends a group, and waits for all groups but the last `kPending`.
template <int kPending>
__device__ __forceinline__ void end_wgmma_group() {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" ::"n"(kPending)
               : "memory");
}

__device__ __forceinline__ void wait_for_wgmma() {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

// The compiler does not know that sums change until they are waited for. This keeps it from moving
// their uses up before the wait.
template <int kCount>
__device__ __forceinline__ void mark_changed(float (&sums)[kCount]) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum));
}

}  // namespace ptx
