// Arithmetic on Complex.
#pragma once

template <class T>
struct alignas(sizeof(T) < 8 ? 8 : 16) Complex {
  T re, im;

  friend __device__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend __device__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend __device__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend __device__ Complex operator/(Complex a, Complex b) {
    const T norm = b.re * b.re + b.im * b.im;
    return {(a.re * b.re + a.im * b.im) / norm, (a.im * b.re - a.re * b.im) / norm};
  }
  friend __device__ bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
};
