// The sums of a wave with CORE_MMA_FP64.
//
// The instruction does not care which rows, columns and steps of k its lanes hold, as long as the
// operands and the sums agree. They are chosen so that each load takes 16 bytes with no bank
// conflict, whichever way the operand lies.
#pragma once

#include "../output.hpp"
#include "slice.hpp"

namespace tiled {

class Sums {
 public:
  static constexpr int kSlicesInFlight = 0;
  static constexpr int kRun = 2;
  static_assert(PRECISION == 64 && LANES_M == 8 && kThreads % kGroupThreads == 0,
                "the instruction fixes the layout");

  __device__ __forceinline__ void start() {
#pragma unroll
    for (int i = 0; i < THREAD_N * THREAD_M; ++i) sums_[i / THREAD_M][i % THREAD_M] = 0;
    last_a_ = {};
    last_b_ = {};
  }

  // The last square of rows in each step is multiplied only once the next step's loads are under
  // way. So the matrix cores have work while the wave waits for a slice and its first operands.
  __device__ __forceinline__ void add_slice(const Slice& slice, bool /*is_first*/) {
#pragma unroll
    for (int step = 0; step < 2 * Slice::kPanels; ++step) {
      Columns b;
#pragma unroll
      for (int j = 0; j < THREAD_N / 4; ++j)
        b.squares[j] = load(slice.b[step / 2], b_offset_, j, step % 2);
#pragma unroll
      for (int i = 0; i <= kLastSquare; ++i) {
        const Fragment a = load(slice.a[step / 2], a_offset_, i, step % 2);
        if (i == 0) multiply(kLastSquare, last_a_, last_b_);
        if (i < kLastSquare) multiply(i, a, b);
        if (i == kLastSquare) last_a_ = a;
      }
      last_b_ = b;
    }
    // The slice is given back next, and the last loads from it may still be under way.
    ptx::fence_before_tma();
  }

  __device__ __forceinline__ void finish() { multiply(kLastSquare, last_a_, last_b_); }

  template <class Update>
  __device__ __forceinline__ void write(const Output<Update>& output) {
    output.write(sums_, *this);
  }

  __device__ int row(int i) const { return origin_.x + i / 2 * kLine + lane() / 4 * 2 + i % 2; }
  __device__ int column(int j) const { return origin_.y + j / 4 * kLine + lane() % 4 * 4 + j % 4; }

 private:
  static constexpr int kLastSquare = THREAD_M / 2 - 1;

  // Two neighbouring rows of A or columns of B, each at two neighbouring steps of k.
  struct Fragment {
    Pack<double, 2> at[2];
  };

  struct Columns {
    Fragment squares[THREAD_N / 4];
  };

  __device__ __forceinline__ void multiply(int square, const Fragment& a, const Columns& b) {
#pragma unroll
    for (int j = 0; j < THREAD_N / 2; ++j) {
      double* const left = &sums_[j / 2 * 4 + j % 2][2 * square];
      double* const right = &sums_[j / 2 * 4 + j % 2 + 2][2 * square];
      ptx::mma_16x8x8({{a.at[0][0], a.at[1][0], a.at[0][1], a.at[1][1]}},
                      b.squares[j / 2].at[j % 2], left[0], right[0], left[1], right[1]);
    }
  }

  // Where this lane's first load lies in a panel. Of a line's eight pairs of steps, each half of k
  // has the four whose numbers have the same parity of bits. The swizzle flips one bit between the
  // lanes that load together, and so moves the other lanes to the other four.
  template <class Panel>
  static __device__ __forceinline__ int first_offset(int origin) {
    const int index_pair = lane() / 4;
    const int k_pair = lane() % 4 + 4 * ((lane() ^ lane() / 2) & 1);
    return pinned(origin * kLineBytes + offset_of<Panel>(index_pair, k_pair, 0));
  }

  // Each pair has two lines, along k or across it.
  template <class Panel>
  static __device__ __forceinline__ int offset_of(int index_pair, int k_pair, int line) {
    return Panel::kAlongK ? swizzled_offset(2 * index_pair + line, k_pair)
                          : swizzled_offset(2 * k_pair + line, index_pair);
  }

  // Reads one half of the k of a square of 16 x 16. Flipping a bit of a coordinate always flips the
  // same bits of the offset, so one register serves all loads.
  template <class Panel>
  static __device__ __forceinline__ Fragment load(const Panel& panel, int first, int square,
                                                  int half) {
    Fragment fragment;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int offset = first ^ offset_of<Panel>(0, 4 * half, i);
      const auto pair =
          load_pack<2>(reinterpret_cast<const double*>(panel.lines[square * kLine].bytes + offset));
#pragma unroll
      for (int j = 0; j < 2; ++j)
        (Panel::kAlongK ? fragment.at[i][j] : fragment.at[j][i]) = pair[j];
    }
    return fragment;
  }

  const int2 origin_ = wave_origin();
  const int a_offset_ = first_offset<Slice::PanelOfA>(origin_.x);
  const int b_offset_ = first_offset<Slice::PanelOfB>(origin_.y);
  double sums_[THREAD_N][THREAD_M];
  Fragment last_a_;
  Columns last_b_;
};

}  // namespace tiled
