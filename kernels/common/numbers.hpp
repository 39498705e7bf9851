// The number types of problem files, the same on every backend and with no vendor header: run-time
// compilers do not reliably find those, and parsing them would dominate the compile time.
#pragma once

#include "complex.hpp"

struct Half {
  unsigned short bits;

  Half() = default;
#ifdef __CUDACC_RTC__
  __device__ explicit Half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  __device__ operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
#else
  __device__ explicit Half(float value)
      : bits(__builtin_bit_cast(unsigned short, static_cast<_Float16>(value))) {}
  __device__ operator float() const { return __builtin_bit_cast(_Float16, bits); }
#endif
};

struct BFloat16 {
  unsigned short bits;

  BFloat16() = default;
  __device__ explicit BFloat16(float value) {
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const unsigned word = __float_as_uint(value);
    const unsigned nearest_even = word + 0x7fffU + (word >> 16 & 1U);
    bits = value != value ? 0x7fffU : nearest_even >> 16;
#endif
  }
  __device__ operator float() const { return __uint_as_float(static_cast<unsigned>(bits) << 16); }
};
