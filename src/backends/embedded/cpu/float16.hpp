// What half and bfloat16 have in common: a type for one number, a type for a pair, and their
// arithmetic. Each operation is done in float, and its result is rounded. float16_math.hpp has the
// less common functions.
#pragma once

namespace hiptune_cpu {

/// These two exist only for a 16-bit float and for a pair of them. The functions here are templates
/// that they restrict, because a template takes less time to parse than an overload for each type.
template <class Scalar>
struct Float16;
template <class Pair>
struct Float16Pair;

template <class Scalar, class Result = Scalar>
using IfFloat16 = typename Float16<Scalar>::template Then<Result>;
template <class Pair, class Result = Pair>
using IfFloat16Pair = typename Float16Pair<Pair>::template Then<Result>;

struct Enabled {
  template <class Result>
  using Then = Result;
};

}  // namespace hiptune_cpu

// `encode` and `decode` convert between a float and the bits.
#define HIPTUNE_FLOAT16_TYPES(Scalar, Pair, encode, decode)                               \
  struct Scalar##_raw {                                                                   \
    unsigned short x;                                                                     \
  };                                                                                      \
  struct alignas(4) Pair##_raw {                                                          \
    unsigned short x, y;                                                                  \
  };                                                                                      \
  struct Scalar {                                                                         \
    unsigned short data;                                                                  \
    Scalar() = default;                                                                   \
    constexpr Scalar(float from) : data(encode(from)) {}                                  \
    constexpr Scalar(Scalar##_raw from) : data(from.x) {}                                 \
    template <class = void>                                                               \
    constexpr Scalar(const volatile Scalar& from) : data(from.data) {}                    \
    template <class = void>                                                               \
    void operator=(Scalar from) volatile {                                                \
      data = from.data;                                                                   \
    }                                                                                     \
    constexpr operator float() const { return decode(data); }                             \
    operator float() const volatile { return decode(data); }                              \
    constexpr operator Scalar##_raw() const { return {data}; }                            \
    Scalar& operator+=(float other) { return *this = Scalar(decode(data) + other); }      \
    Scalar& operator-=(float other) { return *this = Scalar(decode(data) - other); }      \
    Scalar& operator*=(float other) { return *this = Scalar(decode(data) * other); }      \
    Scalar& operator/=(float other) { return *this = Scalar(decode(data) / other); }      \
  };                                                                                      \
  struct alignas(4) Pair {                                                                \
    Scalar x, y;                                                                          \
    Pair() = default;                                                                     \
    constexpr Pair(Scalar low, Scalar high) : x(low), y(high) {}                          \
    constexpr Pair(Pair##_raw from) : x(Scalar##_raw{from.x}), y(Scalar##_raw{from.y}) {} \
    constexpr operator Pair##_raw() const { return {x.data, y.data}; }                    \
  };                                                                                      \
  template <>                                                                             \
  struct hiptune_cpu::Float16<Scalar> : hiptune_cpu::Enabled {};                          \
  template <>                                                                             \
  struct hiptune_cpu::Float16Pair<Pair> : hiptune_cpu::Enabled {};

// The conversions, whose names hold the type's: `name` is half or bfloat16.
#define HIPTUNE_FLOAT16_CONVERSIONS(name, Scalar, Pair)                  \
  constexpr Scalar __float2##name(float a) { return a; }                 \
  constexpr Scalar __float2##name##_rn(float a) { return a; }            \
  inline float __##name##2float(Scalar a) { return a; }                  \
  inline Pair make_##name##2(Scalar a, Scalar b) { return {a, b}; }      \
  inline Pair __halves2##name##2(Scalar a, Scalar b) { return {a, b}; }  \
  inline Pair __floats2##name##2_rn(float a, float b) { return {a, b}; } \
  inline Pair __##name##2##name##2(Scalar a) { return {a, a}; }          \
  inline Pair __float2##name##2_rn(float a) { return {a, a}; }           \
  inline Pair __float22##name##2_rn(float2 a) { return {a.x, a.y}; }     \
  inline float2 __##name##22float2(Pair a) { return {a.x, a.y}; }        \
  inline Scalar __low2##name(Pair a) { return a.x; }                     \
  inline Scalar __high2##name(Pair a) { return a.y; }                    \
  inline float __low2float(Pair a) { return a.x; }                       \
  inline float __high2float(Pair a) { return a.y; }

// With an operand of another type, the built-in operator applies and gives a float.
#define HIPTUNE_ARITHMETIC(op)                                     \
  template <class Scalar>                                          \
  hiptune_cpu::IfFloat16<Scalar> operator op(Scalar a, Scalar b) { \
    return static_cast<float>(a) op static_cast<float>(b);         \
  }                                                                \
  template <class Pair>                                            \
  hiptune_cpu::IfFloat16Pair<Pair> operator op(Pair a, Pair b) {   \
    return {a.x op b.x, a.y op b.y};                               \
  }
HIPTUNE_ARITHMETIC(+)
HIPTUNE_ARITHMETIC(-)
HIPTUNE_ARITHMETIC(*)
HIPTUNE_ARITHMETIC(/)
#undef HIPTUNE_ARITHMETIC
