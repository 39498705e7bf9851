// The 8-bit floats under both vendors' names, in place of <cuda_fp8.h> and <hip/hip_fp8.h>.
#pragma once

#include "bfloat16.hpp"

// A CUDA library's header may find the toolkit's own header beside it. This guard keeps that out.
#define __CUDA_FP8_H__

namespace hiptune_cpu {

/// A float of at most 8 bits. The OCP formats spend their largest codes on NaN and infinity. The
/// FNUZ formats have no infinity, and their one NaN takes the place of minus zero.
struct SmallFormat {
  int fraction_bits;
  int bias;
  unsigned sign_bit;
  /// The codes of the largest finite value, of NaN, and of an overflow that does not saturate.
  unsigned largest, nan, overflow;

  constexpr unsigned encode(double value, bool saturate) const {
    if (value != value) return nan;
    const double magnitude = __builtin_fabs(value);
    unsigned code = largest + 1;
    if (magnitude < 0x1p20) {
      int exponent = 1 - bias;
      while (magnitude >= __builtin_ldexp(2, exponent)) ++exponent;
      const double steps = __builtin_rint(__builtin_ldexp(magnitude, fraction_bits - exponent));
      code = ((exponent - 1 + bias) << fraction_bits) + static_cast<unsigned>(steps);
    }
    if (code > largest) code = saturate ? largest : overflow;
    if (code == 0 && nan == sign_bit) return 0;
    return __builtin_signbit(value) != 0 ? code | sign_bit : code;
  }

  constexpr float decode(unsigned bits) const {
    const unsigned code = bits & (sign_bit - 1);
    const float sign = (bits & sign_bit) != 0 ? -1 : 1;
    if (code > largest && code == overflow && overflow != nan) return sign * __builtin_inff();
    if (code > largest || (bits == sign_bit && nan == sign_bit)) return __builtin_nanf("");
    const int field = static_cast<int>(code >> fraction_bits);
    const unsigned one = 1U << fraction_bits;
    const auto steps = static_cast<float>(code % one + (field > 0 ? one : 0));
    return sign * __builtin_ldexpf(steps, max(field, 1) - bias - fraction_bits);
  }
};

enum Float8Kind { e4m3, e5m2, e4m3_fnuz, e5m2_fnuz };
constexpr SmallFormat kFloat8Formats[] = {{3, 7, 0x80, 0x7e, 0x7f, 0x7f},
                                          {2, 15, 0x80, 0x7b, 0x7f, 0x7c},
                                          {3, 8, 0x80, 0x7f, 0x80, 0x80},
                                          {2, 16, 0x80, 0x7f, 0x80, 0x80}};

enum Saturation { overflows, saturates };

inline unsigned char to_float8(double value, Saturation saturation, Float8Kind kind) {
  return kFloat8Formats[kind].encode(value, saturation == saturates);
}

template <class Pair>
unsigned short to_float8_pair(Pair pair, Saturation saturation, Float8Kind kind) {
  return to_float8(pair.x, saturation, kind) | to_float8(pair.y, saturation, kind) << 8;
}

// Sources reach the bits under the vendors' name for them, __x.
template <Float8Kind kKind>
struct Float8 {
  unsigned char __x;

  Float8() = default;
  template <class Number, class = decltype(static_cast<float>(*static_cast<Number*>(nullptr)))>
  Float8(Number from) : __x(to_float8(static_cast<double>(from), saturates, kKind)) {}
  operator float() const { return kFloat8Formats[kKind].decode(__x); }
  explicit operator __half_raw() const { return __half(kFloat8Formats[kKind].decode(__x)); }
};

template <Float8Kind kKind>
struct Float8Pair {
  unsigned short __x;

  Float8Pair() = default;
  template <class Pair, class = decltype(Pair::y)>
  explicit Float8Pair(Pair from) : __x(to_float8_pair(from, saturates, kKind)) {}
  operator float2() const {
    return {kFloat8Formats[kKind].decode(__x & 0xff), kFloat8Formats[kKind].decode(__x >> 8)};
  }
  explicit operator __half2() const { return __float22half2_rn(*this); }
};

template <Float8Kind kKind>
struct Float8Quad {
  unsigned __x;

  Float8Quad() = default;
  template <class Pair>
  Float8Quad(Pair low, Pair high)
      : __x(to_float8_pair(low, saturates, kKind) | to_float8_pair(high, saturates, kKind) << 16) {}
  template <class Quad, class = decltype(Quad::w)>
  explicit Float8Quad(Quad from) : Float8Quad(double2{from.x, from.y}, double2{from.z, from.w}) {}
  operator float4() const {
    const auto at = [this](int i) { return kFloat8Formats[kKind].decode(__x >> 8 * i & 0xff); };
    return {at(0), at(1), at(2), at(3)};
  }
};

}  // namespace hiptune_cpu

#define HIPTUNE_FLOAT8_TYPES(vendor, kind)                                      \
  using __##vendor##_fp8_##kind = hiptune_cpu::Float8<hiptune_cpu::kind>;       \
  using __##vendor##_fp8x2_##kind = hiptune_cpu::Float8Pair<hiptune_cpu::kind>; \
  using __##vendor##_fp8x4_##kind = hiptune_cpu::Float8Quad<hiptune_cpu::kind>;
#define HIPTUNE_FLOAT8(vendor, VENDOR)                                                         \
  HIPTUNE_FLOAT8_TYPES(vendor, e4m3)                                                           \
  HIPTUNE_FLOAT8_TYPES(vendor, e5m2)                                                           \
  using __##vendor##_fp8_storage_t = unsigned char;                                            \
  using __##vendor##_fp8x2_storage_t = unsigned short;                                         \
  using __##vendor##_fp8x4_storage_t = unsigned;                                               \
  using __##vendor##_saturation_t = hiptune_cpu::Saturation;                                   \
  using __##vendor##_fp8_interpretation_t = hiptune_cpu::Float8Kind;                           \
  constexpr auto __##VENDOR##_NOSAT = hiptune_cpu::overflows;                                  \
  constexpr auto __##VENDOR##_SATFINITE = hiptune_cpu::saturates;                              \
  constexpr auto __##VENDOR##_E4M3 = hiptune_cpu::e4m3;                                        \
  constexpr auto __##VENDOR##_E5M2 = hiptune_cpu::e5m2;                                        \
  constexpr auto __##vendor##_cvt_float_to_fp8 = hiptune_cpu::to_float8;                       \
  constexpr auto __##vendor##_cvt_double_to_fp8 = hiptune_cpu::to_float8;                      \
  constexpr auto __##vendor##_cvt_float2_to_fp8x2 = hiptune_cpu::to_float8_pair<float2>;       \
  constexpr auto __##vendor##_cvt_double2_to_fp8x2 = hiptune_cpu::to_float8_pair<double2>;     \
  constexpr auto __##vendor##_cvt_halfraw2_to_fp8x2 = hiptune_cpu::to_float8_pair<__half2>;    \
  constexpr auto __##vendor##_cvt_bfloat16raw2_to_fp8x2 =                                      \
      hiptune_cpu::to_float8_pair<__nv_bfloat162>;                                             \
  inline unsigned char __##vendor##_cvt_halfraw_to_fp8(                                        \
      __half value, hiptune_cpu::Saturation saturation, hiptune_cpu::Float8Kind kind) {        \
    return hiptune_cpu::to_float8(value, saturation, kind);                                    \
  }                                                                                            \
  inline unsigned char __##vendor##_cvt_bfloat16raw_to_fp8(                                    \
      __nv_bfloat16 value, hiptune_cpu::Saturation saturation, hiptune_cpu::Float8Kind kind) { \
    return hiptune_cpu::to_float8(value, saturation, kind);                                    \
  }                                                                                            \
  inline __half_raw __##vendor##_cvt_fp8_to_halfraw(unsigned char bits,                        \
                                                    hiptune_cpu::Float8Kind kind) {            \
    return __half(hiptune_cpu::kFloat8Formats[kind].decode(bits));                             \
  }                                                                                            \
  inline __half2_raw __##vendor##_cvt_fp8x2_to_halfraw2(unsigned short bits,                   \
                                                        hiptune_cpu::Float8Kind kind) {        \
    return {__##vendor##_cvt_fp8_to_halfraw(bits & 0xff, kind).x,                              \
            __##vendor##_cvt_fp8_to_halfraw(bits >> 8, kind).x};                               \
  }
HIPTUNE_FLOAT8(nv, NV)
HIPTUNE_FLOAT8(hip, HIP)
HIPTUNE_FLOAT8_TYPES(hip, e4m3_fnuz)
HIPTUNE_FLOAT8_TYPES(hip, e5m2_fnuz)
#undef HIPTUNE_FLOAT8
#undef HIPTUNE_FLOAT8_TYPES

constexpr auto __HIP_E4M3_FNUZ = hiptune_cpu::e4m3_fnuz;
constexpr auto __HIP_E5M2_FNUZ = hiptune_cpu::e5m2_fnuz;

/// Converts a scale of the microscaling formats, which is a float's exponent by itself.
inline __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(unsigned char bits) {
  if (bits == 0xff) return {0x7fff};
  return {static_cast<unsigned short>(bits == 0 ? 0x40 : bits << 7)};
}
