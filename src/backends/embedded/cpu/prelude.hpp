// The core of HIP's kernel language for the host compiler. extras.hpp has the rest. No standard
// header is included, because parsing one would take longer than compiling most kernels. The
// exception is a file that is compiled with its host code, for which HIPTUNE_WHOLE_FILE is defined.
#pragma once

#ifdef HIPTUNE_WHOLE_FILE
// nvcc and hipcc make these visible without an include, and many files rely on that.
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cstring>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#endif

#include "abi.hpp"

#define HIPTUNE_CPU 1

#define __global__
#define __device__
#define __host__
#define __constant__
#define HIPTUNE_INLINED inline __attribute__((always_inline))
// g++ refuses to compile a call through a pointer to a function that must be inlined.
#ifdef HIPTUNE_WHOLE_FILE
#define __forceinline__ inline
#else
#define __forceinline__ HIPTUNE_INLINED
#endif
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// Blocks run one after another on one thread. Unlike `static`, this can follow a `static`, and it
// puts the variables in a segment of their own, whose size is then the shared memory in use.
#ifdef HIPTUNE_SANITIZE
#define HIPTUNE_SHARED thread_local __align__(hiptune_cpu::kSharedSpacing)
#else
#define HIPTUNE_SHARED thread_local
#endif

// In a whole file, this word survives the preprocessor and as_standard_cpp() replaces it.
#ifdef HIPTUNE_WHOLE_FILE
#define __shared__ __shared__
#else
#define __shared__ HIPTUNE_SHARED
#endif

#define HIPTUNE_EXPORTED __attribute__((visibility("default"), externally_visible))

using size_t = decltype(sizeof(0));
using ptrdiff_t = long;

namespace hiptune_cpu {

inline Runtime runtime;
// An `extern __shared__` array outside any function is bound to this by its symbol's name.
#ifdef HIPTUNE_SANITIZE
__attribute__((externally_visible)) HIPTUNE_SHARED char dynamic_shared[kMaxSharedBytes];
#else
alignas(1024) __attribute__((externally_visible)) char dynamic_shared[kMaxSharedBytes];
#endif

/// Converts to the pointer that stands for an `extern __shared__` array.
struct DynamicShared {
  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(dynamic_shared);
  }
};

template <class T>
struct Same {
  using Type = T;
};

template <auto kKernel, class = decltype(kKernel)>
struct Caller;

template <auto kKernel, class... Parameters>
struct Caller<kKernel, void (*)(Parameters...)> {
  static constexpr unsigned kBytes[] = {sizeof(Parameters)..., 0};

  template <class T>
  static T read(const void* bytes) {
    T value;
    __builtin_memcpy(&value, bytes, sizeof(T));
    return value;
  }

  // A braced list is evaluated from left to right; a call's arguments are not.
  struct Invoke {
    explicit Invoke(Parameters... values) { kKernel(values...); }
  };

  static void run([[maybe_unused]] void** arguments) { Invoke{read<Parameters>(*arguments++)...}; }
};

template <auto kKernel>
constexpr Entry entry_of() {
  return {&runtime, Caller<kKernel>::run, Caller<kKernel>::kBytes, HIPTUNE_WAVE_SIZE};
}

}  // namespace hiptune_cpu

static const hiptune_cpu::Index& threadIdx = hiptune_cpu::runtime.thread;
static const hiptune_cpu::Index& blockIdx = hiptune_cpu::runtime.block;
static const hiptune_cpu::Index& blockDim = hiptune_cpu::runtime.block_size;
static const hiptune_cpu::Index& gridDim = hiptune_cpu::runtime.grid_size;
constexpr int warpSize = HIPTUNE_WAVE_SIZE;

inline long long clock64() { return hiptune_cpu::runtime.nanoseconds(); }
[[noreturn]] inline void __trap() { __builtin_trap(); }
extern "C" int printf(const char* format, ...);
extern "C" void* memcpy(void* to, const void* from, size_t bytes) noexcept;
extern "C" void* memset(void* to, int byte, size_t bytes) noexcept;

template <class T>
HIPTUNE_INLINED T __ldg(const T* from) {
  return *from;
}

// The atomics need its macros.
#include "access_hooks.hpp"
#include "atomics.hpp"
#include "c_math.hpp"
#include "math.hpp"
#include "vectors.hpp"
#include "waves.hpp"
