// float4 and its kin, aligned as on a GPU.
#pragma once

// clang-format off
#define HIPTUNE_VECTORS(name, T) struct name##3 { T x, y, z; }; HIPTUNE_BESIDE_TRIPLE(name, T)
#define HIPTUNE_BESIDE_TRIPLE(name, T)                                            \
  struct name##1 { T x; };                                                        \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                              \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };   \
  constexpr name##1 make_##name##1(T x) { return {x}; }                           \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                   \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }           \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
HIPTUNE_VECTORS(char, signed char)
HIPTUNE_VECTORS(uchar, unsigned char)
HIPTUNE_VECTORS(short, short)
HIPTUNE_VECTORS(ushort, unsigned short)
HIPTUNE_VECTORS(int, int)
using uint3 = hiptune_cpu::Index;  // It is the type of threadIdx.
HIPTUNE_BESIDE_TRIPLE(uint, unsigned)
HIPTUNE_VECTORS(long, long)
HIPTUNE_VECTORS(ulong, unsigned long)
HIPTUNE_VECTORS(longlong, long long)
HIPTUNE_VECTORS(ulonglong, unsigned long long)
HIPTUNE_VECTORS(float, float)
HIPTUNE_VECTORS(double, double)
#undef HIPTUNE_VECTORS
#undef HIPTUNE_BESIDE_TRIPLE
// clang-format on
