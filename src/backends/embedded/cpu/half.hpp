// __half and __half2, in place of <cuda_fp16.h> and <hip/hip_fp16.h>.
#pragma once

#include "float16.hpp"

// A CUDA library's header may find the toolkit's own header beside it. This guard keeps that out.
#define __CUDA_FP16_H__

namespace hiptune_cpu {

constexpr unsigned short half_bits(float value) {
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value));
}
constexpr float half_value(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }

}  // namespace hiptune_cpu

HIPTUNE_FLOAT16_TYPES(__half, __half2, hiptune_cpu::half_bits, hiptune_cpu::half_value)
HIPTUNE_FLOAT16_CONVERSIONS(half, __half, __half2)
#ifdef HIPTUNE_FLOAT16_RARE_CONVERSIONS
HIPTUNE_FLOAT16_RARE_CONVERSIONS(half, __half, __half2)
#endif

using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;

// float16_math.hpp has these as templates too. Here they need no extras, and floats convert to
// them.
#define HIPTUNE_HALF_OPERATION(name, op)                   \
  inline __half name(__half a, __half b) {                 \
    return static_cast<float>(a) op static_cast<float>(b); \
  }                                                        \
  inline __half2 name##2(__half2 a, __half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
HIPTUNE_HALF_OPERATION(__hadd, +)
HIPTUNE_HALF_OPERATION(__hsub, -)
HIPTUNE_HALF_OPERATION(__hmul, *)
HIPTUNE_HALF_OPERATION(__hdiv, /)
#undef HIPTUNE_HALF_OPERATION

inline __half __hneg(__half a) { return -static_cast<float>(a); }
inline __half __hfma(__half a, __half b, __half c) { return fmaf(a, b, c); }
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
