// Complex numbers under both vendors' names, in place of <cuComplex.h> and <hip/hip_complex.h>.
#pragma once

// `suffix` is f for float, and empty for double.
#define HIPTUNE_COMPLEX(vendor, Name, Real, suffix)                                           \
  using Name = Real##2;                                                                       \
  constexpr Name make_##Name(Real real, Real imaginary) { return {real, imaginary}; }         \
  inline Real vendor##Creal##suffix(Name a) { return a.x; }                                   \
  inline Real vendor##Cimag##suffix(Name a) { return a.y; }                                   \
  inline Real vendor##Cabs##suffix(Name a) { return hypot##suffix(a.x, a.y); }                \
  inline Real vendor##Csqabs##suffix(Name a) { return a.x * a.x + a.y * a.y; }                \
  inline Name vendor##Conj##suffix(Name a) { return {a.x, -a.y}; }                            \
  inline Name vendor##Cadd##suffix(Name a, Name b) { return {a.x + b.x, a.y + b.y}; }         \
  inline Name vendor##Csub##suffix(Name a, Name b) { return {a.x - b.x, a.y - b.y}; }         \
  inline Name vendor##Cmul##suffix(Name a, Name b) {                                          \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                    \
  }                                                                                           \
  inline Name vendor##Cfma##suffix(Name a, Name b, Name c) {                                  \
    return vendor##Cadd##suffix(vendor##Cmul##suffix(a, b), c);                               \
  }                                                                                           \
  inline Name vendor##Cdiv##suffix(Name a, Name b) {                                          \
    const Real length = vendor##Cabs##suffix(b);                                              \
    return vendor##Cmul##suffix({a.x / length, a.y / length}, {b.x / length, -b.y / length}); \
  }
#define HIPTUNE_COMPLEXES(vendor)                                              \
  HIPTUNE_COMPLEX(vendor, vendor##FloatComplex, float, f)                      \
  HIPTUNE_COMPLEX(vendor, vendor##DoubleComplex, double, )                     \
  using vendor##Complex = float2;                                              \
  constexpr float2 make_##vendor##Complex(float real, float imaginary) {       \
    return {real, imaginary};                                                  \
  }                                                                            \
  inline double2 vendor##ComplexFloatToDouble(float2 a) { return {a.x, a.y}; } \
  inline float2 vendor##ComplexDoubleToFloat(double2 a) {                      \
    return {static_cast<float>(a.x), static_cast<float>(a.y)};                 \
  }

// cuBLAS and cuFFT find the toolkit's own header beside them. It works here too, and its guard
// admits only the first of the two.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_
HIPTUNE_COMPLEXES(cu)
#endif
HIPTUNE_COMPLEXES(hip)
#undef HIPTUNE_COMPLEXES
#undef HIPTUNE_COMPLEX
