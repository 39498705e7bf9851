// NVIDIA's matrix and asynchronous-copy instructions, from sm_80 on.
#pragma once

#include "numbers.hpp"
#include "pack.hpp"

#ifdef HIPTUNE_CPU
#include "../../src/backends/embedded/cpu/ptx.hpp"
#else

namespace ptx {

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ __forceinline__ void prefetch(const void* line) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
}

// Copies from global to shared memory, in groups that finish in order.
struct CopyQueue {
  // Behind a branch, each copy would get its own arithmetic for the addresses.
  template <int kBytes>
  __device__ __forceinline__ void copy_if(bool wanted, void* to, const void* from) {
#define HIPTUNE_COPY(cache)                                                  \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p cp.async." cache    \
               ".shared.global [%0], [%1], %2; }" ::"r"(shared_address(to)), \
               "l"(from), "n"(kBytes), "r"(static_cast<int>(wanted))         \
               : "memory")
    if constexpr (kBytes == 16) {
      HIPTUNE_COPY("cg");
    } else {
      HIPTUNE_COPY("ca");
    }
#undef HIPTUNE_COPY
  }

  __device__ __forceinline__ void end_group() {
    asm volatile("cp.async.commit_group;" ::: "memory");
  }

  // For all of this thread's groups but the last `kPending`.
  template <int kPending>
  __device__ __forceinline__ void wait() {
    asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
  }
};

template <bool kTransposed>
__device__ __forceinline__ Pack<unsigned, 4> load_matrices(const void* line) {
  Pack<unsigned, 4> r;
#define HIPTUNE_LDMATRIX(how)                                                            \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])                          \
               : "r"(shared_address(line))                                               \
               : "memory")
  if constexpr (kTransposed) {
    HIPTUNE_LDMATRIX(".trans");
  } else {
    HIPTUNE_LDMATRIX("");
  }
#undef HIPTUNE_LDMATRIX
  return r;
}

template <class T>
__device__ void mma_16x8x16(const Pack<unsigned, 4>& a, const Pack<unsigned, 2>& b, float& c0,
                            float& c1, float& c2, float& c3);

#define HIPTUNE_MMA(Type, name)                                                            \
  template <>                                                                              \
  __device__ __forceinline__ void mma_16x8x16<Type>(const Pack<unsigned, 4>& a,            \
                                                    const Pack<unsigned, 2>& b, float& c0, \
                                                    float& c1, float& c2, float& c3) {     \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." name "." name                    \
                 ".f32 "                                                                   \
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"         \
                 : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)                                  \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));      \
  }
HIPTUNE_MMA(Half, "f16")
HIPTUNE_MMA(BFloat16, "bf16")
#undef HIPTUNE_MMA

__device__ __forceinline__ void mma_16x8x4(const Pack<double, 2>& a, double b, double& c0,
                                           double& c1, double& c2, double& c3) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a[0]), "d"(a[1]), "d"(b));
#else
  asm volatile(
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
      : "+&d"(c0), "+&d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a[0]), "d"(a[1]), "d"(b));
#endif
}

// From sm_90 on.
__device__ __forceinline__ void mma_16x8x16(const Pack<double, 8>& a, const Pack<double, 4>& b,
                                            double& c0, double& c1, double& c2, double& c3) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
      "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]),
        "d"(b[0]), "d"(b[1]), "d"(b[2]), "d"(b[3]));
}

}  // namespace ptx
#endif
