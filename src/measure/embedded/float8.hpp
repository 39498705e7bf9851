// The OCP and FNUZ formats of 8-bit floats, in plain arithmetic so that every backend has them.
#pragma once

template <int kFractionBits, bool kHasInfinity, bool kIsFnuz = false>
struct ByteFloat {
  static constexpr int kBias = (1 << (6 - kFractionBits)) - (kIsFnuz ? 0 : 1);
  static constexpr unsigned kOne = 1U << kFractionBits;
  static constexpr unsigned kNan = 0x7f;
  static constexpr unsigned kLargest = kIsFnuz ? 0x7f : kHasInfinity ? kNan - kOne : kNan - 1;

  unsigned char bits;

  // Rounds to the nearest value, and saturates at the largest finite one.
  __device__ explicit ByteFloat(float value) {
    const unsigned word = __float_as_uint(value);
    const int own_exponent = static_cast<int>(word >> 23 & 0xff) - 127;
    const int exponent = own_exponent < 1 - kBias ? 1 - kBias : own_exponent;
    const float steps = rintf(fabsf(value) * power_of_two(kFractionBits - exponent));
    const float code = static_cast<float>((exponent - 1 + kBias) << kFractionBits) + steps;
    const unsigned magnitude = code < kLargest ? static_cast<unsigned>(code) : kLargest;
    bits = (word >> 24 & 0x80) | (value != value ? kNan : magnitude);
    if (kIsFnuz && (magnitude == 0 || value != value)) bits = value != value ? 0x80 : 0;
  }

  __device__ operator float() const {
    const unsigned sign = (bits & 0x80U) << 24;
    const unsigned magnitude = bits & kNan;
    if (magnitude > kLargest || (kIsFnuz && bits == 0x80)) {
      const bool is_infinite = kHasInfinity && magnitude % kOne == 0;
      return __uint_as_float(sign | (is_infinite ? 0x7f800000U : 0x7fc00000U));
    }
    const int field = static_cast<int>(magnitude >> kFractionBits);
    const float value = static_cast<float>(magnitude % kOne + (field > 0 ? kOne : 0)) *
                        power_of_two((field > 0 ? field : 1) - kBias - kFractionBits);
    return sign != 0 ? -value : value;
  }

  __device__ static float power_of_two(int exponent) {
    return __uint_as_float(static_cast<unsigned>(exponent + 127) << 23);
  }
};

using ByteE4M3 = ByteFloat<3, false>;
using ByteE5M2 = ByteFloat<2, true>;
using ByteE4M3Fnuz = ByteFloat<3, false, true>;
using ByteE5M2Fnuz = ByteFloat<2, false, true>;
