// The math functions that CUDA and HIP add to the C library's. They are templates so that they give
// way to a C library or a source that has them.
#pragma once

namespace hiptune_cpu {

/// Solves erfc(x) = y by bisection, which is slow but holds for the smallest y too.
inline double inverse_erfc(double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  double low = -28;
  double high = 28;
  for (int step = 0; step < 80; ++step) {
    const double middle = (low + high) / 2;
    if (erfc(middle) > y) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return y == 1 ? 0 : high;
}

/// Near zero, 1 - y would lose the digits of y, so Newton's method restores them.
inline double inverse_erf(double y) {
  const double x = copysign(inverse_erfc(1 - fabs(y)), y);
  return fabs(y) < 0.5 ? x - (erf(x) - y) * exp(x * x) / M_2_SQRTPI : x;
}

}  // namespace hiptune_cpu

#define HIPTUNE_SPECIAL(name, formula)    \
  template <class = void>                 \
  double name(double x) {                 \
    return formula;                       \
  }                                       \
  template <class = void>                 \
  float name##f(float x) {                \
    return static_cast<float>(name<>(x)); \
  }
HIPTUNE_SPECIAL(sinpi, sin(M_PI* fmod(x, 2)))
HIPTUNE_SPECIAL(cospi, cos(M_PI* fmod(x, 2)))
HIPTUNE_SPECIAL(rcbrt, 1 / cbrt(x))
HIPTUNE_SPECIAL(erfinv, hiptune_cpu::inverse_erf(x))
HIPTUNE_SPECIAL(erfcinv, hiptune_cpu::inverse_erfc(x))
HIPTUNE_SPECIAL(normcdf, erfc(-x* M_SQRT1_2) / 2)
HIPTUNE_SPECIAL(normcdfinv, -M_SQRT2* hiptune_cpu::inverse_erfc(2 * x))
#undef HIPTUNE_SPECIAL

template <class Number>
void sincospi(double x, Number* sine, Number* cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}
template <class = void>
void sincospif(float x, float* sine, float* cosine) {
  sincospi(x, sine, cosine);
}
template <class = void>
void sincos(float x, float* sine, float* cosine) {
  sincosf(x, sine, cosine);
}
template <class = void>
float fdividef(float x, float y) {
  return x / y;
}
template <class = void>
float rhypotf(float x, float y) {
  return 1 / hypotf(x, y);
}
template <class = void>
float norm3df(float x, float y, float z) {
  return hypotf(hypotf(x, y), z);
}
template <class = void>
float rnorm3df(float x, float y, float z) {
  return 1 / norm3df(x, y, z);
}

#define HIPTUNE_EXTREMES(prefix, Integer)     \
  template <class = void>                     \
  Integer prefix##min(Integer a, Integer b) { \
    return b < a ? b : a;                     \
  }                                           \
  template <class = void>                     \
  Integer prefix##max(Integer a, Integer b) { \
    return a < b ? b : a;                     \
  }
HIPTUNE_EXTREMES(u, unsigned)
HIPTUNE_EXTREMES(ll, long long)
HIPTUNE_EXTREMES(ull, unsigned long long)
#undef HIPTUNE_EXTREMES
