// The OCP's 8-bit number with four bits of exponent and three of fraction, which has no infinity.
#pragma once

#include "numbers.hpp"

struct Float8E4M3 {
  unsigned char bits;

  // With its fields in the low bits of a half's, it reads as 2^-8 of its value, subnormals too.
  __device__ operator float() const {
    Half half;
    half.bits = (bits & 0x7f) == 0x7f ? 0x7fff : (bits & 0x80) << 8 | (bits & 0x7f) << 7;
    return 256 * static_cast<float>(half);
  }
};

// Returns four such numbers as FNUZ numbers of half their value. That format has the same fields,
// but its one NaN takes the place of -0.
__device__ __forceinline__ unsigned halved_as_fnuz(unsigned word) {
  constexpr unsigned kSigns = 0x80808080U;
  const unsigned magnitudes = word & ~kSigns;
  const unsigned is_not_zero = (magnitudes + ~kSigns) & kSigns;
  const unsigned is_nan = (magnitudes + 0x01010101U) & kSigns;
  return (word & is_not_zero) | is_nan | (magnitudes ^ (is_nan - (is_nan >> 7)));
}
