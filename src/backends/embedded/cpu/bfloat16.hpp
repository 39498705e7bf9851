// bfloat16 and its pair under both vendors' names, in place of <cuda_bf16.h>, <hip/hip_bf16.h> and
// <hip/hip_bfloat16.h>.
#pragma once

// CUDA's header includes the one for half too, and sources rely on that.
#include "half.hpp"

// A CUDA library's header may find the toolkit's own header beside it. This guard keeps that out.
#define __CUDA_BF16_H__

namespace hiptune_cpu {

/// Rounds to the nearest value, and a tie to the even one.
constexpr unsigned short bfloat16_bits(float value) {
  const auto word = __builtin_bit_cast(unsigned, value);
  return value != value ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
}
constexpr float bfloat16_value(unsigned bits) { return __builtin_bit_cast(float, bits << 16); }

}  // namespace hiptune_cpu

HIPTUNE_FLOAT16_TYPES(__nv_bfloat16, __nv_bfloat162, hiptune_cpu::bfloat16_bits,
                      hiptune_cpu::bfloat16_value)
HIPTUNE_FLOAT16_CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162)
HIPTUNE_FLOAT16_RARE_CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162)

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
using __hip_bfloat16_raw = __nv_bfloat16_raw;
using __hip_bfloat162_raw = __nv_bfloat162_raw;

/// This is HIP's older type. It is a type of its own, since sources overload on both.
struct hip_bfloat16 {
  enum truncate_t { truncate };

  unsigned short data;

  hip_bfloat16() = default;
  constexpr hip_bfloat16(float from) : data(hiptune_cpu::bfloat16_bits(from)) {}
  hip_bfloat16(float from, truncate_t /*unused*/) : data(__float2bfloat16_rz(from).data) {}
  static hip_bfloat16 round_to_bfloat16(float from) { return from; }
  constexpr operator float() const { return hiptune_cpu::bfloat16_value(data); }

  hip_bfloat16& operator+=(float other) { return *this = *this + other; }
  hip_bfloat16& operator-=(float other) { return *this = *this - other; }
  hip_bfloat16& operator*=(float other) { return *this = *this * other; }
  hip_bfloat16& operator/=(float other) { return *this = *this / other; }
};

template <>
struct hiptune_cpu::Float16<hip_bfloat16> : hiptune_cpu::Enabled {};
