// The element type that PRECISION selects, and the arithmetic that the BLAS kernels do on it.
#pragma once

using Real = float;
using Sum = float;       // what tuned kernels compute in
using WideSum = double;  // what reference kernels compute in

template <class To, class From>
__device__ __forceinline__ To convert(From value) {
  return static_cast<To>(value);
}

template <class T>
__device__ __forceinline__ bool is_zero(T value) {
  return value == T{};
}

template <class T>
__device__ __forceinline__ T multiply_add(T a, T b, T sum) {
  return a * b + sum;
}

// alpha * value + beta * old. As in BLAS, `old` may hold anything when beta is zero.
template <class T>
__device__ __forceinline__ Real blend(Real alpha, T value, Real beta, Real old) {
  const T kept = is_zero(beta) ? T{} : convert<T>(beta) * convert<T>(old);
  return convert<Real>(multiply_add(convert<T>(alpha), value, kept));
}
