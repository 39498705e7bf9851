// The 4-bit float E2M1, in place of <cuda_fp4.h>.
#pragma once

#include "fp8.hpp"

namespace hiptune_cpu {

// It has neither NaN nor infinity, so both become the largest value.
constexpr SmallFormat kE2M1{1, 1, 0x8, 0x7, 0x7, 0x7};

inline unsigned to_e2m1_pair(double low, double high) {
  return kE2M1.encode(low, true) | kE2M1.encode(high, true) << 4;
}
inline float e2m1_at(unsigned bits, int place) { return kE2M1.decode(bits >> 4 * place & 0xf); }

}  // namespace hiptune_cpu

using __nv_fp4_storage_t = unsigned char;
using __nv_fp4x2_storage_t = unsigned char;
using __nv_fp4x4_storage_t = unsigned short;
enum __nv_fp4_interpretation_t { __NV_E2M1 };

struct __nv_fp4_e2m1 {
  __nv_fp4_storage_t __x;

  __nv_fp4_e2m1() = default;
  explicit __nv_fp4_e2m1(double from) : __x(hiptune_cpu::kE2M1.encode(from, true)) {}
  operator float() const { return hiptune_cpu::e2m1_at(__x, 0); }
};

struct __nv_fp4x2_e2m1 {
  __nv_fp4x2_storage_t __x;

  __nv_fp4x2_e2m1() = default;
  explicit __nv_fp4x2_e2m1(float2 from) : __x(hiptune_cpu::to_e2m1_pair(from.x, from.y)) {}
  operator float2() const { return {hiptune_cpu::e2m1_at(__x, 0), hiptune_cpu::e2m1_at(__x, 1)}; }
};

struct __nv_fp4x4_e2m1 {
  __nv_fp4x4_storage_t __x;

  __nv_fp4x4_e2m1() = default;
  explicit __nv_fp4x4_e2m1(float4 from)
      : __x(hiptune_cpu::to_e2m1_pair(from.x, from.y) | hiptune_cpu::to_e2m1_pair(from.z, from.w)
                                                            << 8) {}
  operator float4() const {
    using hiptune_cpu::e2m1_at;
    return {e2m1_at(__x, 0), e2m1_at(__x, 1), e2m1_at(__x, 2), e2m1_at(__x, 3)};
  }
};

inline __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t bits,
                                          __nv_fp4_interpretation_t /*kind*/) {
  return __half(hiptune_cpu::e2m1_at(bits, 0));
}
inline __half2_raw __nv_cvt_fp4x2_to_halfraw2(__nv_fp4x2_storage_t bits,
                                              __nv_fp4_interpretation_t /*kind*/) {
  return __half2(hiptune_cpu::e2m1_at(bits, 0), hiptune_cpu::e2m1_at(bits, 1));
}
