// AMD's 16 x 16 matrix builtins, with the register layouts of the CDNA 2, CDNA 3, RDNA 3 and RDNA 4
// instruction set manuals.
#pragma once

#include "wave_operands.hpp"

namespace hiptune_cpu {

// Row i of A and column i of B lie in the lanes whose number is i modulo 16. A layout says in which
// group of 16 lanes, and in which of its elements, step k of them lies; and which row of D a lane's
// element r belongs to. D's column is always the lane's number modulo 16.
template <int kHeld, bool kRowsInterleave>
struct MfmaLayout {
  static constexpr int kWaveSize = 64;
  static constexpr int kDepth = 4 * kHeld;
  static int group(int k, int /*own*/) { return k / kHeld; }
  static int element(int k) { return k % kHeld; }
  static int row(int own, int r) { return kRowsInterleave ? 4 * r + own : 4 * own + r; }
};

struct Rdna3Layout {
  static constexpr int kWaveSize = 32;
  static constexpr int kDepth = 16;
  // Each half of the wave computes from its own copy.
  static int group(int /*k*/, int own) { return own; }
  static int element(int k) { return k; }
  static int row(int own, int r) { return 2 * r + own; }
};

struct Rdna4Layout {
  static constexpr int kWaveSize = 32;
  static constexpr int kDepth = 16;
  static int group(int k, int /*own*/) { return k / 4 % 2; }
  static int element(int k) { return k / 8 * 4 + k % 4; }
  static int row(int own, int r) { return 8 * own + r; }
};

template <bool kIsFnuz>
struct Float8Bits {
  unsigned char bits;
};

template <bool kIsFnuz>
float number_in(Float8Bits<kIsFnuz> number) {
  const int exponent = number.bits >> 3 & 15;
  const int fraction = number.bits & 7;
  if (kIsFnuz ? number.bits == 0x80 : (number.bits & 0x7f) == 0x7f) return __builtin_nanf("");
  const float magnitude =
      (exponent > 0 ? (8 + fraction) << (exponent - 1) : fraction) / (kIsFnuz ? 1024.0F : 512.0F);
  return number.bits >= 0x80 ? -magnitude : magnitude;
}

inline float number_in(_Float16 half) { return half; }
inline float number_in(short bfloat16) { return __uint_as_float(bfloat16 * 0x10000U); }
inline float number_in(float number) { return number; }
inline double number_in(double number) { return number; }

// Adds the product to the rows of D that one group of 16 lanes holds.
template <class Layout, class Number, class Lanes>
void multiply_for_group(int own_group, Lanes lane) {
  using Row = typename MatrixRow<Number, 16>::Type;
  Row b[Layout::kDepth];
  for (int k = 0; k < Layout::kDepth; ++k) {
    const int first = 16 * Layout::group(k, own_group);
    for (int column = 0; column < 16; ++column)
      b[k][column] = lane(first + column).b[Layout::element(k)];
  }
  for (int r = 0; r < 256 / warpSize; ++r) {
    const int row = Layout::row(own_group, r);
    Row sums;
    for (int column = 0; column < 16; ++column)
      sums[column] = lane(16 * own_group + column).sums[r];
    for (int k = 0; k < Layout::kDepth; ++k)
      sums += lane(16 * Layout::group(k, own_group) + row).a[Layout::element(k)] * b[k];
    for (int column = 0; column < 16; ++column)
      lane(16 * own_group + column).sums[r] = sums[column];
  }
}

template <class Layout, class Element, class Operand, class Sums>
Sums matrix_product(const Operand& a, const Operand& b, const Sums& sums) {
  static_assert(Layout::kWaveSize == warpSize, "this instruction needs another wave size");
  constexpr int kHeld = sizeof(Operand) / sizeof(Element);
  using Number = decltype(number_in(Element{}));
  struct {
    Number a[kHeld], b[kHeld];
    Sums sums;
  } own;
  for (int i = 0; i < kHeld; ++i) {
    own.a[i] = number_in(reinterpret_cast<const Element*>(&a)[i]);
    own.b[i] = number_in(reinterpret_cast<const Element*>(&b)[i]);
  }
  own.sums = sums;
  const auto lane = meet_all_lanes(own);
  if (__lane_id() == 0) {
    for (int group = 0; group < warpSize / 16; ++group)
      multiply_for_group<Layout, Number>(group, lane);
  }
  return own.sums;
}

}  // namespace hiptune_cpu

#define HIPTUNE_MATRIX_BUILTIN(name, Element, ...)                                     \
  template <class Operand, class Sums, class... Modifiers>                             \
  Sums __builtin_amdgcn_##name(const Operand& a, const Operand& b, const Sums& sums,   \
                               Modifiers... modifiers) {                               \
    if ((0 | ... | modifiers) != 0) __trap();                                          \
    return hiptune_cpu::matrix_product<hiptune_cpu::__VA_ARGS__, Element>(a, b, sums); \
  }
HIPTUNE_MATRIX_BUILTIN(mfma_f32_16x16x16f16, _Float16, MfmaLayout<4, false>)
HIPTUNE_MATRIX_BUILTIN(mfma_f32_16x16x16bf16_1k, short, MfmaLayout<4, false>)
HIPTUNE_MATRIX_BUILTIN(mfma_f32_16x16x4f32, float, MfmaLayout<1, false>)
HIPTUNE_MATRIX_BUILTIN(mfma_f64_16x16x4f64, double, MfmaLayout<1, true>)
HIPTUNE_MATRIX_BUILTIN(wmma_f32_16x16x16_f16_w32, _Float16, Rdna3Layout)
HIPTUNE_MATRIX_BUILTIN(wmma_f32_16x16x16_bf16_w32, short, Rdna3Layout)
HIPTUNE_MATRIX_BUILTIN(wmma_f32_16x16x16_f16_w32_gfx12, _Float16, Rdna4Layout)
HIPTUNE_MATRIX_BUILTIN(wmma_f32_16x16x16_bf16_w32_gfx12, short, Rdna4Layout)
HIPTUNE_MATRIX_BUILTIN(mfma_f32_16x16x32_fp8_fp8, hiptune_cpu::Float8Bits<true>,
                       MfmaLayout<8, false>)
HIPTUNE_MATRIX_BUILTIN(wmma_f32_16x16x16_fp8_fp8_w32_gfx12, hiptune_cpu::Float8Bits<false>,
                       Rdna4Layout)
#undef HIPTUNE_MATRIX_BUILTIN
