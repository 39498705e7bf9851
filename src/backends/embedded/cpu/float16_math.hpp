// The less common functions of half and bfloat16, and of their pairs.
#pragma once

#include "float16.hpp"

namespace hiptune_cpu {

/// Rounds to the neighbour of `exact` that lies on the side of `goal`.
template <class Scalar>
Scalar toward(float exact, float goal) {
  Scalar result = exact;
  const float nearest = result;
  if (goal < exact ? nearest > exact : nearest < exact)
    result.data += fabsf(nearest) > fabsf(exact) ? -1 : 1;
  return result;
}

}  // namespace hiptune_cpu

#define HIPTUNE_FLOAT16_RARE_CONVERSIONS(name, Scalar, Pair)                               \
  inline Scalar __float2##name##_rz(float a) { return hiptune_cpu::toward<Scalar>(a, 0); } \
  inline Scalar __float2##name##_ru(float a) {                                             \
    return hiptune_cpu::toward<Scalar>(a, __builtin_inff());                               \
  }                                                                                        \
  inline Scalar __float2##name##_rd(float a) {                                             \
    return hiptune_cpu::toward<Scalar>(a, -__builtin_inff());                              \
  }                                                                                        \
  inline Scalar __double2##name(double a) { return static_cast<float>(a); }                \
  inline Scalar __int2##name##_rn(int a) { return static_cast<float>(a); }                 \
  inline Scalar __uint2##name##_rn(unsigned a) { return static_cast<float>(a); }           \
  inline Scalar __short2##name##_rn(short a) { return a; }                                 \
  inline Scalar __ushort2##name##_rn(unsigned short a) { return a; }                       \
  inline int __##name##2int_rn(Scalar a) { return static_cast<int>(rintf(a)); }            \
  inline int __##name##2int_rz(Scalar a) { return static_cast<int>(truncf(a)); }           \
  inline Scalar __ushort_as_##name(unsigned short a) { return Scalar##_raw{a}; }           \
  inline Scalar __short_as_##name(short a) { return __ushort_as_##name(a); }               \
  inline unsigned short __##name##_as_ushort(Scalar a) { return a.data; }                  \
  inline short __##name##_as_short(Scalar a) { return static_cast<short>(a.data); }        \
  inline Pair __low2##name##2(Pair a) { return {a.x, a.x}; }                               \
  inline Pair __high2##name##2(Pair a) { return {a.y, a.y}; }                              \
  inline Pair __lows2##name##2(Pair a, Pair b) { return {a.x, b.x}; }                      \
  inline Pair __highs2##name##2(Pair a, Pair b) { return {a.y, b.y}; }                     \
  inline Pair __lowhigh2highlow(Pair a) { return {a.y, a.x}; }

// The first argument gives the type, and the others may convert to it. The formulas see floats.
#define HIPTUNE_UNARY(name, pair_name, formula)        \
  template <class Scalar>                              \
  hiptune_cpu::IfFloat16<Scalar> name(Scalar first) {  \
    const float a = first;                             \
    return formula;                                    \
  }                                                    \
  template <class Pair>                                \
  hiptune_cpu::IfFloat16Pair<Pair> pair_name(Pair a) { \
    return {name(a.x), name(a.y)};                     \
  }
#define HIPTUNE_BINARY(name, pair_name, formula)                                             \
  template <class Scalar>                                                                    \
  hiptune_cpu::IfFloat16<Scalar> name(Scalar first, hiptune_cpu::IfFloat16<Scalar> second) { \
    const float a = first, b = second;                                                       \
    return formula;                                                                          \
  }                                                                                          \
  template <class Pair>                                                                      \
  hiptune_cpu::IfFloat16Pair<Pair> pair_name(Pair a, hiptune_cpu::IfFloat16Pair<Pair> b) {   \
    return {name(a.x, b.x), name(a.y, b.y)};                                                 \
  }
#define HIPTUNE_TERNARY(name, pair_name, formula)                                          \
  template <class Scalar>                                                                  \
  hiptune_cpu::IfFloat16<Scalar> name(Scalar first, hiptune_cpu::IfFloat16<Scalar> second, \
                                      hiptune_cpu::IfFloat16<Scalar> third) {              \
    const float a = first, b = second, c = third;                                          \
    return formula;                                                                        \
  }                                                                                        \
  template <class Pair>                                                                    \
  hiptune_cpu::IfFloat16Pair<Pair> pair_name(Pair a, hiptune_cpu::IfFloat16Pair<Pair> b,   \
                                             hiptune_cpu::IfFloat16Pair<Pair> c) {         \
    return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                                     \
  }
// A pair's comparison gives ones and zeros, a mask, or whether it holds for both. Only the
// comparisons whose names end in u hold for NaN.
#define HIPTUNE_COMPARISON(name, formula)                                                 \
  template <class Scalar>                                                                 \
  hiptune_cpu::IfFloat16<Scalar, bool> __h##name(Scalar first,                            \
                                                 hiptune_cpu::IfFloat16<Scalar> second) { \
    const float a = first, b = second;                                                    \
    return formula;                                                                       \
  }                                                                                       \
  template <class Pair>                                                                   \
  hiptune_cpu::IfFloat16Pair<Pair> __h##name##2(Pair a, Pair b) {                         \
    return {__h##name(a.x, b.x) ? 1.F : 0.F, __h##name(a.y, b.y) ? 1.F : 0.F};            \
  }                                                                                       \
  template <class Pair>                                                                   \
  hiptune_cpu::IfFloat16Pair<Pair, unsigned> __h##name##2_mask(Pair a, Pair b) {          \
    return (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0); \
  }                                                                                       \
  template <class Pair>                                                                   \
  hiptune_cpu::IfFloat16Pair<Pair, bool> __hb##name##2(Pair a, Pair b) {                  \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                    \
  }

HIPTUNE_BINARY(__hadd, __hadd2, a + b)
HIPTUNE_BINARY(__hsub, __hsub2, a - b)
HIPTUNE_BINARY(__hmul, __hmul2, (a * b))
HIPTUNE_BINARY(__hdiv, __h2div, a / b)
HIPTUNE_BINARY(__hmax_nan, __hmax2_nan, a != a || a > b ? a : b)
HIPTUNE_BINARY(__hmin_nan, __hmin2_nan, a != a || a < b ? a : b)
HIPTUNE_BINARY(__hadd_rn, __hadd2_rn, a + b)
HIPTUNE_BINARY(__hsub_rn, __hsub2_rn, a - b)
HIPTUNE_BINARY(__hmul_rn, __hmul2_rn, (a * b))
HIPTUNE_BINARY(__hadd_sat, __hadd2_sat, __saturatef(a + b))
HIPTUNE_BINARY(__hsub_sat, __hsub2_sat, __saturatef(a - b))
HIPTUNE_BINARY(__hmul_sat, __hmul2_sat, __saturatef((a * b)))
HIPTUNE_BINARY(__hmax, __hmax2, fmaxf(a, b))
HIPTUNE_BINARY(__hmin, __hmin2, fminf(a, b))
HIPTUNE_TERNARY(__hfma, __hfma2, fmaf(a, b, c))
HIPTUNE_TERNARY(__hfma_sat, __hfma2_sat, __saturatef(fmaf(a, b, c)))
HIPTUNE_TERNARY(__hfma_relu, __hfma2_relu, fmaf(a, b, c) < 0 ? 0 : fmaf(a, b, c))
HIPTUNE_UNARY(__hneg, __hneg2, -a)
HIPTUNE_UNARY(__habs, __habs2, fabsf(a))
HIPTUNE_UNARY(hsqrt, h2sqrt, sqrtf(a))
HIPTUNE_UNARY(hrsqrt, h2rsqrt, rsqrtf(a))
HIPTUNE_UNARY(hrcp, h2rcp, 1 / a)
HIPTUNE_UNARY(hexp, h2exp, expf(a))
HIPTUNE_UNARY(hexp2, h2exp2, exp2f(a))
HIPTUNE_UNARY(hexp10, h2exp10, exp10f(a))
HIPTUNE_UNARY(hlog, h2log, logf(a))
HIPTUNE_UNARY(hlog2, h2log2, log2f(a))
HIPTUNE_UNARY(hlog10, h2log10, log10f(a))
HIPTUNE_UNARY(hsin, h2sin, sinf(a))
HIPTUNE_UNARY(hcos, h2cos, cosf(a))
HIPTUNE_UNARY(htanh, h2tanh, tanhf(a))
HIPTUNE_UNARY(hceil, h2ceil, ceilf(a))
HIPTUNE_UNARY(hfloor, h2floor, floorf(a))
HIPTUNE_UNARY(hrint, h2rint, rintf(a))
HIPTUNE_UNARY(htrunc, h2trunc, truncf(a))
HIPTUNE_COMPARISON(eq, (a == b))
HIPTUNE_COMPARISON(equ, (a == b || a != a || b != b))
HIPTUNE_COMPARISON(ne, (a < b || a > b))
HIPTUNE_COMPARISON(neu, (a < b || a > b || a != a || b != b))
HIPTUNE_COMPARISON(lt, (a < b))
HIPTUNE_COMPARISON(ltu, (a < b || a != a || b != b))
HIPTUNE_COMPARISON(le, (a <= b))
HIPTUNE_COMPARISON(leu, (a <= b || a != a || b != b))
HIPTUNE_COMPARISON(gt, (a > b))
HIPTUNE_COMPARISON(gtu, (a > b || a != a || b != b))
HIPTUNE_COMPARISON(ge, (a >= b))
HIPTUNE_COMPARISON(geu, (a >= b || a != a || b != b))
#undef HIPTUNE_UNARY
#undef HIPTUNE_BINARY
#undef HIPTUNE_TERNARY
#undef HIPTUNE_COMPARISON

template <class Scalar>
hiptune_cpu::IfFloat16<Scalar> operator-(Scalar a) {
  return __hneg(a);
}
template <class Pair>
hiptune_cpu::IfFloat16Pair<Pair> operator-(Pair a) {
  return __hneg2(a);
}
template <class Pair>
hiptune_cpu::IfFloat16Pair<Pair, bool> operator==(Pair a, Pair b) {
  return __hbeq2(a, b);
}
template <class Scalar>
hiptune_cpu::IfFloat16<Scalar, bool> __hisnan(Scalar a) {
  return a != a;
}
/// Returns -1 or 1 for an infinity of that sign.
template <class Scalar>
hiptune_cpu::IfFloat16<Scalar, int> __hisinf(Scalar a) {
  return __builtin_isinf_sign(static_cast<float>(a));
}
template <class Pair>
hiptune_cpu::IfFloat16Pair<Pair, bool> operator!=(Pair a, Pair b) {
  return !__hbeq2(a, b);
}

#define HIPTUNE_ASSIGNMENT(op)                                                                 \
  template <class Pair>                                                                        \
  hiptune_cpu::IfFloat16Pair<Pair, Pair&> operator op##=(Pair& a,                              \
                                                         hiptune_cpu::IfFloat16Pair<Pair> b) { \
    return a = a op b;                                                                         \
  }
HIPTUNE_ASSIGNMENT(+)
HIPTUNE_ASSIGNMENT(-)
HIPTUNE_ASSIGNMENT(*)
HIPTUNE_ASSIGNMENT(/)
#undef HIPTUNE_ASSIGNMENT
