// In place of <type_traits>, <limits>, <algorithm> and <utility>: what kernels commonly take from
// them. hiprtc declares some of these names itself, so ours stand in a namespace that replaces std.
#pragma once

#include "c_library.hpp"

namespace hiptune_std {

using namespace ::std;

template <class T, T kValue>
struct integral_constant {
  static constexpr T value = kValue;
};
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;

template <class A, class B>
struct is_same : false_type {};
template <class A>
struct is_same<A, A> : true_type {};
template <class A, class B>
constexpr bool is_same_v = is_same<A, B>::value;

template <class T>
struct is_floating_point : integral_constant<bool, is_same_v<T, float> || is_same_v<T, double>> {};
template <class T>
constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <bool kFirst, class A, class B>
struct conditional {
  using type = A;
};
template <class A, class B>
struct conditional<false, A, B> {
  using type = B;
};
template <bool kFirst, class A, class B>
using conditional_t = typename conditional<kFirst, A, B>::type;

template <bool kEnabled, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};
template <bool kEnabled, class T = void>
using enable_if_t = typename enable_if<kEnabled, T>::type;

template <class T>
struct numeric_limits;
#define HIPTUNE_LIMITS(T, least, most, smallest, step, endless)  \
  template <>                                                    \
  struct numeric_limits<T> {                                     \
    static __device__ constexpr T lowest() { return least; }     \
    static __device__ constexpr T max() { return most; }         \
    static __device__ constexpr T min() { return smallest; }     \
    static __device__ constexpr T epsilon() { return step; }     \
    static __device__ constexpr T infinity() { return endless; } \
  };
HIPTUNE_LIMITS(int, INT_MIN, INT_MAX, INT_MIN, 0, 0)
HIPTUNE_LIMITS(unsigned, 0, UINT_MAX, 0, 0, 0)
HIPTUNE_LIMITS(float, -FLT_MAX, FLT_MAX, FLT_MIN, FLT_EPSILON, INFINITY)
HIPTUNE_LIMITS(double, -DBL_MAX, DBL_MAX, DBL_MIN, DBL_EPSILON, INFINITY)
#undef HIPTUNE_LIMITS

using ::min, ::max;

template <class T>
__device__ void swap(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}

}  // namespace hiptune_std

#define std hiptune_std
