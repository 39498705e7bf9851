// In place of <cstdint>, <cmath> and their kin.
#pragma once

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
#ifdef __CUDACC_RTC__
// libcu++ defines these too, and a type may be defined again only as the same.
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
#else
typedef long intptr_t;
typedef unsigned long uintptr_t;
// hiprtc has these in some versions, and not always as the same types.
#define int32_t hiptune_int32_t
#define uint32_t hiptune_uint32_t
#define int64_t hiptune_int64_t
#define uint64_t hiptune_uint64_t
#endif
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long ptrdiff_t;

namespace std {
using ::abs, ::ceil, ::ceilf, ::cos, ::cosf, ::erf, ::exp, ::exp2, ::expf, ::fabs, ::fabsf, ::floor,
    ::floorf, ::fma, ::fmaf, ::fmax, ::fmaxf, ::fmin, ::fminf, ::fmod, ::isfinite, ::isinf, ::isnan,
    ::log, ::log2, ::logf, ::pow, ::powf, ::round, ::sin, ::sinf, ::sqrt, ::sqrtf, ::tan, ::tanh;
using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t;
}  // namespace std

#ifndef INT_MAX
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#endif
#ifndef INT32_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#endif
#ifndef FLT_MAX
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#endif
#ifndef INFINITY
#define INFINITY __builtin_bit_cast(float, 0x7f800000U)
#define NAN __builtin_bit_cast(float, 0x7fc00000U)
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef NULL
#define NULL nullptr
#endif
#ifndef assert
#define assert(holds) ((holds) ? static_cast<void>(0) : __builtin_trap())
#endif
