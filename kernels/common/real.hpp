// The element type that PRECISION selects, and the arithmetic that the BLAS kernels do on it.
#pragma once

#include "numbers.hpp"

// Real is what memory holds, and Sum what tuned kernels compute in.
#if PRECISION == 16
using Real = Half;
using Sum = float;
#elif PRECISION == 1608
using Real = BFloat16;
using Sum = float;
#elif PRECISION == 32
using Real = float;
using Sum = Real;
#elif PRECISION == 64
using Real = double;
using Sum = Real;
#elif PRECISION == 3232
using Real = Complex<float>;
using Sum = Real;
#else
using Real = Complex<double>;
using Sum = Real;
#endif

__device__ __forceinline__ Sum widen(Real value) { return value; }
__device__ __forceinline__ Real narrow(Sum value) { return static_cast<Real>(value); }

template <class T>
__device__ __forceinline__ bool is_zero(T value) {
  return value == T{};
}

template <class T>
__device__ __forceinline__ T multiply_add(T a, T b, T sum) {
  return a * b + sum;
}

// Written out, so that it becomes four fused operations.
template <class T>
__device__ __forceinline__ Complex<T> multiply_add(Complex<T> a, Complex<T> b, Complex<T> sum) {
  return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

// alpha * value + beta * old. As in BLAS, `old` may hold anything when beta is zero.
__device__ __forceinline__ Real blend(Real alpha, Sum value, Real beta, Real old) {
  const Sum kept = is_zero(widen(beta)) ? Sum{} : widen(beta) * widen(old);
  return narrow(multiply_add(widen(alpha), value, kept));
}
