// common/ptx.hpp for the cpu backend, with the register layouts of the PTX manual.
#pragma once

#include "wave_operands.hpp"

namespace ptx {

inline void require_aligned(const void* address, size_t bytes) {
  if (reinterpret_cast<size_t>(address) % bytes != 0) __trap();
}

inline void prefetch(const void* /*line*/) {}

// A copy spoils its destination at once and arrives only when it is waited for, so that a missing
// wait or barrier gives a wrong result.
class CopyQueue {
 public:
  template <int kBytes>
  void copy_if(bool wanted, void* to, const void* from) {
    if (!wanted) return;
    require_aligned(to, kBytes);
    require_aligned(from, kBytes);
    if (issued_ - arrived_ == kMostCopies) __trap();
    memset(to, 0xff, kBytes);
    copies_[issued_++ % kMostCopies] = {to, from, kBytes, groups_};
  }

  void end_group() { ++groups_; }

  template <int kPending>
  void wait() {
    for (; arrived_ < issued_; ++arrived_) {
      const Copy& copy = copies_[arrived_ % kMostCopies];
      if (copy.group >= groups_ - kPending) return;
      memcpy(copy.to, copy.from, copy.bytes);
    }
  }

 private:
  static constexpr int kMostCopies = 512;

  struct Copy {
    void* to;
    const void* from;
    int bytes, group;
  };

  Copy copies_[kMostCopies];
  long issued_ = 0;
  long arrived_ = 0;
  int groups_ = 0;
};

template <bool kTransposed>
Pack<unsigned, 4> load_matrices(const void* line) {
  require_aligned(line, 16);
  Pack<unsigned, 4> registers{};
  auto own_line = static_cast<const unsigned short*>(line);
  const auto line_of = hiptune_cpu::meet_all_lanes(own_line);
  // Each lane reads for itself, so that the sanitizer names the right one.
  for (int i = 0; i < 8; ++i) {
    const int row = __lane_id() / 4;
    const int column = __lane_id() % 4 * 2 + i % 2;
    const unsigned element =
        kTransposed ? line_of(i / 2 * 8 + column)[row] : line_of(i / 2 * 8 + row)[column];
    registers[i / 2] |= element << i % 2 * 16;
  }
  // The others may still be reading.
  hiptune_cpu::runtime.exchange(0, 0);
  return registers;
}

// Each group of four lanes holds a row of A, the one eight further on, and a column of B. A lane
// has `kPair` neighbours along k, and that again for each further 4 * kPair steps. It has two
// neighbouring sums in each of its group's two rows.
template <int kDepth, int kPair, class Number, class Lanes>
void multiply_for_wave(Lanes lane) {
  using Row = typename hiptune_cpu::MatrixRow<Number, 8>::Type;
  const auto holder = [&](int group, int k) -> auto& { return lane(group * 4 + k / kPair % 4); };
  const auto sum = [&](int row, int column) -> Number& {
    return lane(row % 8 * 4 + column / 2).sums[row / 8 * 2 + column % 2];
  };
  Row b[kDepth];
  for (int k = 0; k < kDepth; ++k) {
    for (int column = 0; column < 8; ++column)
      b[k][column] = holder(column, k).b[k / kPair / 4 * kPair + k % kPair];
  }
  for (int row = 0; row < 16; ++row) {
    Row sums;
    for (int column = 0; column < 8; ++column) sums[column] = sum(row, column);
#pragma GCC unroll 16
    for (int k = 0; k < kDepth; ++k)
      sums += holder(row % 8, k).a[(k / kPair / 4 * 2 + row / 8) * kPair + k % kPair] * b[k];
    for (int column = 0; column < 8; ++column) sum(row, column) = sums[column];
  }
}

template <int kDepth, int kPair, class Element, class Number>
void mma(const Element* a, const Element* b, Number* const (&sums)[4]) {
  static_assert(sizeof(Number) > 0 && warpSize == 32, "mma needs waves of 32");
  struct {
    Number a[kDepth / 2], b[kDepth / 4], sums[4];
  } own;
  for (int i = 0; i < kDepth / 2; ++i) own.a[i] = a[i];
  for (int i = 0; i < kDepth / 4; ++i) own.b[i] = b[i];
  for (int i = 0; i < 4; ++i) own.sums[i] = *sums[i];
  const auto lane = hiptune_cpu::meet_all_lanes(own);
  if (__lane_id() == 0) multiply_for_wave<kDepth, kPair, Number>(lane);
  for (int i = 0; i < 4; ++i) *sums[i] = own.sums[i];
}

template <class T>
void mma_16x8x16(const Pack<unsigned, 4>& a, const Pack<unsigned, 2>& b, float& c0, float& c1,
                 float& c2, float& c3) {
  mma<16, 2, T, float>(reinterpret_cast<const T*>(&a), reinterpret_cast<const T*>(&b),
                       {&c0, &c1, &c2, &c3});
}

template <class T>
void mma_16x8x4(const Pack<T, 2>& a, T b, T& c0, T& c1, T& c2, T& c3) {
  mma<4, 1, T, T>(&a[0], &b, {&c0, &c1, &c2, &c3});
}

}  // namespace ptx
