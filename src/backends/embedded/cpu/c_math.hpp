// The part of <math.h> that kernels commonly use, which is much quicker to parse than all of it.
#pragma once

#ifndef HIPTUNE_WHOLE_FILE

#define HIPTUNE_MATH_1(name)                \
  extern "C" double name(double) noexcept;  \
  extern "C" float name##f(float) noexcept; \
  template <class T>                        \
  auto name(T x) {                          \
    if constexpr (__is_same(T, float)) {    \
      return name##f(x);                    \
    } else {                                \
      return name(static_cast<double>(x));  \
    }                                       \
  }
#define HIPTUNE_MATH_2(name)                                                                      \
  extern "C" double name(double, double) noexcept;                                                \
  extern "C" float name##f(float, float) noexcept;                                                \
  template <class T>                                                                              \
  T name(T x, T y) {                                                                              \
    return sizeof(T) == 4 ? name##f(x, y) : name(static_cast<double>(x), static_cast<double>(y)); \
  }
// clang-format off
HIPTUNE_MATH_1(sqrt) HIPTUNE_MATH_1(cbrt) HIPTUNE_MATH_1(fabs) HIPTUNE_MATH_1(exp)
HIPTUNE_MATH_1(exp2) HIPTUNE_MATH_1(exp10) HIPTUNE_MATH_1(expm1) HIPTUNE_MATH_1(log)
HIPTUNE_MATH_1(log2) HIPTUNE_MATH_1(log10) HIPTUNE_MATH_1(log1p) HIPTUNE_MATH_1(sin)
HIPTUNE_MATH_1(cos) HIPTUNE_MATH_1(tan) HIPTUNE_MATH_1(asin) HIPTUNE_MATH_1(acos)
HIPTUNE_MATH_1(atan) HIPTUNE_MATH_1(sinh) HIPTUNE_MATH_1(cosh) HIPTUNE_MATH_1(tanh)
HIPTUNE_MATH_1(erf) HIPTUNE_MATH_1(erfc) HIPTUNE_MATH_1(floor) HIPTUNE_MATH_1(ceil)
HIPTUNE_MATH_1(trunc) HIPTUNE_MATH_1(round) HIPTUNE_MATH_1(rint) HIPTUNE_MATH_1(nearbyint)
HIPTUNE_MATH_2(pow) HIPTUNE_MATH_2(fmin) HIPTUNE_MATH_2(fmax) HIPTUNE_MATH_2(fmod)
HIPTUNE_MATH_2(atan2) HIPTUNE_MATH_2(hypot) HIPTUNE_MATH_2(copysign)
#undef HIPTUNE_MATH_1
#undef HIPTUNE_MATH_2
extern "C" double fma(double, double, double) noexcept;
// clang-format on
extern "C" float fmaf(float, float, float) noexcept;
extern "C" void sincos(double, double*, double*) noexcept;
extern "C" void sincosf(float, float*, float*) noexcept;

inline float fma(float a, float b, float c) { return fmaf(a, b, c); }

template <class T>
bool isnan(T x) {
  return x != x;
}
template <class T>
bool isinf(T x) {
  return __builtin_isinf(x) != 0;
}
template <class T>
bool isfinite(T x) {
  return __builtin_isfinite(x) != 0;
}
template <class T>
constexpr T abs(T x) {
  return x < 0 ? -x : x;
}

#endif
