// The less common intrinsics of CUDA and HIP.
#pragma once

namespace hiptune_cpu {

/// Converts as a GPU does: a value out of range saturates, and NaN becomes zero.
template <class Integer>
Integer saturated(double value) {
  constexpr bool kSigned = static_cast<Integer>(-1) < 0;
  constexpr auto kMost = static_cast<Integer>(~0ULL >> (64 - 8 * sizeof(Integer) + kSigned));
  constexpr auto kLeast = static_cast<Integer>(~kMost);
  if (value != value) return 0;
  if (value >= static_cast<double>(kMost)) return kMost;
  return value <= static_cast<double>(kLeast) ? kLeast : static_cast<Integer>(value);
}

/// Applies `operation` to each `Part` of two words.
template <class Part, class Operation>
unsigned each_part(unsigned a, unsigned b, Operation operation) {
  constexpr unsigned kBits = 8 * sizeof(Part);
  unsigned result = 0;
  for (unsigned shift = 0; shift < 32; shift += kBits) {
    const unsigned part = operation(static_cast<Part>(a >> shift), static_cast<Part>(b >> shift));
    result |= (part & ((1U << kBits) - 1)) << shift;
  }
  return result;
}

template <class Byte, class Sum>
Sum dot_of_bytes(unsigned a, unsigned b, Sum sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<Byte>(a >> shift) * static_cast<Byte>(b >> shift);
  return sum;
}

/// Counts the block's threads whose predicate holds. The count is no thread-local variable, since
/// that would pass for shared memory.
HIPTUNE_INLINED int count_in_block(bool holds) {
  static int count;
  count += holds;
  __syncthreads();
  const int total = count;
  __syncthreads();
  count = 0;
  __syncthreads();
  return total;
}

template <class Number, class Operation>
Number fold_lanes(unsigned long long mask, Number value, int site, Operation operation) {
  const Exchange& wave = runtime.exchange(value, site);
  for (int lane = 0; lane < warpSize; ++lane) {
    if (lane != runtime.lane && ((mask & wave.lanes) >> lane & 1) != 0)
      value = operation(value, static_cast<Number>(wave.values[lane]));
  }
  return value;
}

}  // namespace hiptune_cpu

// Loads and stores with hints for the cache.
#define HIPTUNE_LOAD(name)                        \
  template <class Value>                          \
  HIPTUNE_INLINED Value name(const Value* from) { \
    return *from;                                 \
  }
HIPTUNE_LOAD(__ldca)
HIPTUNE_LOAD(__ldcg)
HIPTUNE_LOAD(__ldcs)
HIPTUNE_LOAD(__ldcv)
HIPTUNE_LOAD(__ldlu)
HIPTUNE_LOAD(__builtin_nontemporal_load)
#undef HIPTUNE_LOAD
#define HIPTUNE_STORE(name)                                                             \
  template <class Value>                                                                \
  HIPTUNE_INLINED void name(Value* to, typename hiptune_cpu::Same<Value>::Type value) { \
    *to = value;                                                                        \
  }
HIPTUNE_STORE(__stcg)
HIPTUNE_STORE(__stcs)
HIPTUNE_STORE(__stwb)
HIPTUNE_STORE(__stwt)
#undef HIPTUNE_STORE
template <class Value>
HIPTUNE_INLINED void __builtin_nontemporal_store(typename hiptune_cpu::Same<Value>::Type value,
                                                 Value* to) {
  *to = value;
}

// Conversions to integers, in each rounding mode.
#define HIPTUNE_TO_INTEGER(name, To, From)                                              \
  inline To name##_rn(From x) { return hiptune_cpu::saturated<To>(__builtin_rint(x)); } \
  inline To name##_rz(From x) { return hiptune_cpu::saturated<To>(x); }                 \
  inline To name##_ru(From x) { return hiptune_cpu::saturated<To>(__builtin_ceil(x)); } \
  inline To name##_rd(From x) { return hiptune_cpu::saturated<To>(__builtin_floor(x)); }
HIPTUNE_TO_INTEGER(__float2int, int, float)
HIPTUNE_TO_INTEGER(__float2uint, unsigned, float)
HIPTUNE_TO_INTEGER(__float2ll, long long, float)
HIPTUNE_TO_INTEGER(__float2ull, unsigned long long, float)
HIPTUNE_TO_INTEGER(__double2int, int, double)
HIPTUNE_TO_INTEGER(__double2uint, unsigned, double)
HIPTUNE_TO_INTEGER(__double2ll, long long, double)
HIPTUNE_TO_INTEGER(__double2ull, unsigned long long, double)
#undef HIPTUNE_TO_INTEGER

// Arithmetic in each rounding mode. The volatile copies keep the operation between the two calls
// that set the mode.
extern "C" int fesetround(int mode) noexcept;
namespace hiptune_cpu {

// <fenv.h> is not included, so these are its values for nearest, down, up and towards zero.
#ifdef __aarch64__
enum Rounding { to_nearest = 0, downward = 0x800000, upward = 0x400000, toward_zero = 0xc00000 };
#else
enum Rounding { to_nearest = 0, downward = 0x400, upward = 0x800, toward_zero = 0xc00 };
#endif

template <class Result, class Operand>
Result rounded(Rounding mode, Result (*operation)(Operand, Operand, Operand), Operand a, Operand b,
               Operand c) {
  if (mode == to_nearest) return operation(a, b, c);
  const volatile Operand operands[] = {a, b, c};
  fesetround(mode);
  const volatile Result result = operation(operands[0], operands[1], operands[2]);
  fesetround(to_nearest);
  return result;
}

}  // namespace hiptune_cpu
#define HIPTUNE_IN_MODE(name, mode, Result, Operand, formula)                                   \
  template <class = void>                                                                       \
  Result name(Operand a, Operand b = 0, Operand c = 0) {                                        \
    return hiptune_cpu::rounded<Result, Operand>(hiptune_cpu::mode, hiptune_cpu::formula, a, b, \
                                                 c);                                            \
  }
#define HIPTUNE_ROUNDED(name, Result, Operand, formula)                      \
  namespace hiptune_cpu {                                                    \
  inline Result formula_of##name(Operand a, [[maybe_unused]] Operand b,      \
                                 [[maybe_unused]] Operand c) {               \
    return formula;                                                          \
  }                                                                          \
  }                                                                          \
  HIPTUNE_IN_MODE(name##_rn, to_nearest, Result, Operand, formula_of##name)  \
  HIPTUNE_IN_MODE(name##_rz, toward_zero, Result, Operand, formula_of##name) \
  HIPTUNE_IN_MODE(name##_ru, upward, Result, Operand, formula_of##name)      \
  HIPTUNE_IN_MODE(name##_rd, downward, Result, Operand, formula_of##name)
HIPTUNE_ROUNDED(__fadd, float, float, a + b)
HIPTUNE_ROUNDED(__fsub, float, float, a - b)
HIPTUNE_ROUNDED(__fmul, float, float, (a * b))
HIPTUNE_ROUNDED(__fdiv, float, float, a / b)
HIPTUNE_ROUNDED(__frcp, float, float, 1 / a)
HIPTUNE_ROUNDED(__fsqrt, float, float, sqrtf(a))
HIPTUNE_ROUNDED(__fmaf, float, float, fmaf(a, b, c))
HIPTUNE_ROUNDED(__dadd, double, double, a + b)
HIPTUNE_ROUNDED(__dsub, double, double, a - b)
HIPTUNE_ROUNDED(__dmul, double, double, (a * b))
HIPTUNE_ROUNDED(__ddiv, double, double, a / b)
HIPTUNE_ROUNDED(__drcp, double, double, 1 / a)
HIPTUNE_ROUNDED(__dsqrt, double, double, sqrt(a))
HIPTUNE_ROUNDED(__fma, double, double, fma(a, b, c))
HIPTUNE_ROUNDED(__double2float, float, double, static_cast<float>(a))
HIPTUNE_ROUNDED(__int2float, float, int, static_cast<float>(a))
HIPTUNE_ROUNDED(__uint2float, float, unsigned, static_cast<float>(a))
HIPTUNE_ROUNDED(__ll2float, float, long long, static_cast<float>(a))
HIPTUNE_ROUNDED(__ull2float, float, unsigned long long, static_cast<float>(a))
HIPTUNE_ROUNDED(__ll2double, double, long long, static_cast<double>(a))
HIPTUNE_ROUNDED(__ull2double, double, unsigned long long, static_cast<double>(a))
#undef HIPTUNE_ROUNDED
#undef HIPTUNE_IN_MODE
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }
inline float __frsqrt_rn(float x) { return static_cast<float>(rsqrt(static_cast<double>(x))); }

// glibc declares these names, but does not export them.
extern "C" {
inline float __exp10f(float x) noexcept { return exp10f(x); }
inline float __log2f(float x) noexcept { return log2f(x); }
inline float __log10f(float x) noexcept { return log10f(x); }
inline float __tanf(float x) noexcept { return tanf(x); }
inline float __tanhf(float x) noexcept { return tanhf(x); }
inline void __sincosf(float x, float* sine, float* cosine) noexcept { sincosf(x, sine, cosine); }
}

inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(unsigned high, unsigned low) {
  return __builtin_bit_cast(double, 1ULL * high << 32 | low);
}

// Integers.
inline int __mul24(int a, int b) { return static_cast<int>(1LL * (a << 8 >> 8) * (b << 8 >> 8)); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return static_cast<int>(1LL * a * b >> 32); }
inline long long __mul64hi(long long a, long long b) { return static_cast<__int128>(a) * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline int __rhadd(int a, int b) { return static_cast<int>((1LL + a + b) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (0ULL + a + b) >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return (1ULL + a + b) >> 1; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned long long __brevll(unsigned long long x) {
  return 1ULL * __brev(x) << 32 | __brev(x >> 32);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const unsigned long long bytes = 1ULL * high << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (1ULL * high << 32 | low) << min(shift, 32U) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (1ULL * high << 32 | low) >> min(shift, 32U);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}
inline unsigned __bitextract_u32(unsigned word, unsigned first, unsigned count) {
  return word >> (first & 31) & ((1U << (count & 31)) - 1);
}

// Bytes and half words that are packed into a word.
inline int __dp4a(int a, int b, int sum) {
  return hiptune_cpu::dot_of_bytes<signed char>(a, b, sum);
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return hiptune_cpu::dot_of_bytes<unsigned char>(a, b, sum);
}
inline int __dp4a(char4 a, char4 b, int sum) {
  return __dp4a(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b), sum);
}
#define HIPTUNE_PACKED_AS(name, Type, formula)                                                \
  template <class Part = Type>                                                                \
  unsigned name(unsigned first, unsigned second) {                                            \
    return hiptune_cpu::each_part<Part>(first, second, [](int a, int b) { return formula; }); \
  }
#define HIPTUNE_PACKED(of_bytes, of_halves, sign, formula) \
  HIPTUNE_PACKED_AS(of_bytes, sign char, formula)          \
  HIPTUNE_PACKED_AS(of_halves, sign short, formula)
HIPTUNE_PACKED(__vadd4, __vadd2, unsigned, a + b)
HIPTUNE_PACKED(__vsub4, __vsub2, unsigned, a - b)
HIPTUNE_PACKED(__vaddss4, __vaddss2, signed, hiptune_cpu::saturated<Part>(a + b))
HIPTUNE_PACKED(__vaddus4, __vaddus2, unsigned, hiptune_cpu::saturated<Part>(a + b))
HIPTUNE_PACKED(__vsubss4, __vsubss2, signed, hiptune_cpu::saturated<Part>(a - b))
HIPTUNE_PACKED(__vsubus4, __vsubus2, unsigned, hiptune_cpu::saturated<Part>(a - b))
HIPTUNE_PACKED(__vabsdiffs4, __vabsdiffs2, signed, abs(a - b))
HIPTUNE_PACKED(__vabsdiffu4, __vabsdiffu2, unsigned, abs(a - b))
HIPTUNE_PACKED(__vavgu4, __vavgu2, unsigned, (a + b + 1) / 2)
HIPTUNE_PACKED(__vmaxs4, __vmaxs2, signed, max(a, b))
HIPTUNE_PACKED(__vmaxu4, __vmaxu2, unsigned, max(a, b))
HIPTUNE_PACKED(__vmins4, __vmins2, signed, min(a, b))
HIPTUNE_PACKED(__vminu4, __vminu2, unsigned, min(a, b))
HIPTUNE_PACKED(__vcmpeq4, __vcmpeq2, unsigned, -(a == b))
HIPTUNE_PACKED(__vcmpne4, __vcmpne2, unsigned, -(a != b))
HIPTUNE_PACKED(__vcmpgts4, __vcmpgts2, signed, -(a > b))
HIPTUNE_PACKED(__vcmpgtu4, __vcmpgtu2, unsigned, -(a > b))
HIPTUNE_PACKED(__vcmpges4, __vcmpges2, signed, -(a >= b))
HIPTUNE_PACKED(__vcmpgeu4, __vcmpgeu2, unsigned, -(a >= b))
HIPTUNE_PACKED(__vcmplts4, __vcmplts2, signed, -(a < b))
HIPTUNE_PACKED(__vcmpltu4, __vcmpltu2, unsigned, -(a < b))
HIPTUNE_PACKED(__vcmples4, __vcmples2, signed, -(a <= b))
HIPTUNE_PACKED(__vcmpleu4, __vcmpleu2, unsigned, -(a <= b))
#undef HIPTUNE_PACKED
#undef HIPTUNE_PACKED_AS
inline unsigned __vsadu4(unsigned a, unsigned b) {
  return __dp4a(__vabsdiffu4(a, b), 0x01010101U, 0U);
}

// Blocks and waves.
HIPTUNE_INLINED int __syncthreads_count(int predicate) {
  return hiptune_cpu::count_in_block(predicate != 0);
}
HIPTUNE_INLINED int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
HIPTUNE_INLINED int __syncthreads_and(int predicate) {
  return __syncthreads_count(predicate == 0) == 0;
}

template <class Value>
unsigned long long __match_any_sync(unsigned long long mask, Value value,
                                    int site = __builtin_LINE()) {
  static_assert(sizeof(Value) <= 8, "a match compares at most 8 bytes");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(Value));
  const hiptune_cpu::Exchange& wave = hiptune_cpu::runtime.exchange(bits, site);
  unsigned long long equal = 0;
  for (int lane = 0; lane < warpSize; ++lane)
    equal |= (wave.values[lane] == bits ? 1ULL : 0) << lane;
  return equal & wave.lanes & mask;
}
template <class Value>
unsigned long long __match_all_sync(unsigned long long mask, Value value, int* all_equal,
                                    int site = __builtin_LINE()) {
  const unsigned long long equal = __match_any_sync(mask, value, site);
  *all_equal = equal == (__activemask(site) & mask);
  return *all_equal != 0 ? mask : 0;
}

#define HIPTUNE_REDUCE(name, formula)                                                              \
  template <class Number>                                                                          \
  Number name(unsigned long long mask, Number value, int site = __builtin_LINE()) {                \
    return hiptune_cpu::fold_lanes(mask, value, site, [](Number a, Number b) { return formula; }); \
  }
HIPTUNE_REDUCE(__reduce_add_sync, a + b)
HIPTUNE_REDUCE(__reduce_min_sync, min(a, b))
HIPTUNE_REDUCE(__reduce_max_sync, max(a, b))
HIPTUNE_REDUCE(__reduce_and_sync, (a & b))
HIPTUNE_REDUCE(__reduce_or_sync, a | b)
HIPTUNE_REDUCE(__reduce_xor_sync, a ^ b)
#undef HIPTUNE_REDUCE

inline unsigned long long __lanemask_eq() { return 1ULL << hiptune_cpu::runtime.lane; }
inline unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
inline int __builtin_amdgcn_readfirstlane(int value, int site = __builtin_LINE()) {
  const hiptune_cpu::Exchange& wave = hiptune_cpu::runtime.exchange(value, site);
  return static_cast<int>(wave.values[__builtin_ctzll(wave.lanes)]);
}

/// The cpu backend's times say nothing, so there is no reason to wait.
inline void __nanosleep(unsigned /*nanoseconds*/) {}
[[noreturn]] inline void __brkpt() { __builtin_trap(); }
