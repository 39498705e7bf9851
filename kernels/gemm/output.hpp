// From a thread's sums to memory.
#pragma once

#include "epilogue.hpp"
#include "shape.hpp"

#if MATRIX_CORE == CORE_MMA
#include "../common/ptx.hpp"
#endif

namespace tiled {

// C, or a strided batch of such matrices.
struct Destination {
  Real* first;
  int leading;
  long long stride = 0;

  __device__ Real* at(long long matrix, long long row, long long column) const {
    return first + matrix * stride + column * leading + row;
  }
};

// The block's tile of a matrix. Update is an Epilogue or a KeepSum.
template <class Update>
class Output {
 public:
  using Element = typename Update::Element;

  __device__ Output(Update update, Element* matrix, long long leading, int m, int n, int2 origin)
      : update_(update),
        corner_(matrix + origin.x + origin.y * leading),
        leading_(leading),
        first_row_(origin.x),
        rows_left_(m - origin.x),
        columns_left_(n - origin.y) {}

  // `places` gives each sum's row and column. Both rise, and rows come in runs of Places::kRun.
  template <class Places, int kColumns, int kRows>
  __device__ __forceinline__ void write(Sum (&sums)[kColumns][kRows], const Places& places) const {
    const bool whole = rows_left_ >= TILE_M && is_aligned<Places::kRun>(corner_, leading_);
#if MATRIX_CORE == CORE_MMA
    if (update_.reads() && whole) prefetch<kColumns, kRows>(places);
#endif
      // Unrolled, this loop would take longer to compile than all the rest. Registers cannot be
      // indexed, so each pass writes the first column and moves the others up.
#pragma unroll 1
    for (int j = 0; j < kColumns && places.column(j) < columns_left_; ++j) {
      Element* const column = corner_ + places.column(j) * leading_;
      if (whole) {
        write_runs(sums[0], places, column);
      } else {
#pragma unroll
        for (int i = 0; i < kRows; ++i) {
          const int row = places.row(i);
          if (row < rows_left_) column[row] = update_(sums[0][i], column[row], first_row_ + row);
        }
      }
#pragma unroll
      for (int i = 0; i < (kColumns - 1) * kRows; ++i)
        sums[i / kRows][i % kRows] = sums[i / kRows + 1][i % kRows];
    }
  }

  // One wave calls `use` with an address in each cache line that write() will read.
  template <class Use>
  __device__ __forceinline__ void for_lines_read(Use use) const {
    constexpr int kLine = 128 / sizeof(Element);
    if (!update_.reads()) return;
    for (int j = lane(); j < TILE_N && j < columns_left_; j += HIPTUNE_WAVE_SIZE) {
      for (int i = 0; i < TILE_M && i < rows_left_; i += kLine) use(corner_ + j * leading_ + i);
    }
  }

 private:
#if MATRIX_CORE == CORE_MMA
  // Each pass of write() would otherwise wait for memory on its own.
  template <int kColumns, int kRows, class Places>
  __device__ __forceinline__ void prefetch(const Places& places) const {
#pragma unroll
    for (int j = 1; j < kColumns; ++j) {
      if (places.column(j) >= columns_left_) continue;
#pragma unroll
      for (int i = 0; i < kRows; i += Places::kRun)
        ptx::prefetch(corner_ + places.column(j) * leading_ + places.row(i));
    }
  }
#endif

  template <class Places, int kRows>
  __device__ __forceinline__ void write_runs(const Sum (&sums)[kRows], const Places& places,
                                             Element* column) const {
    constexpr int kRun = Places::kRun;
    Pack<Element, kRun> runs[kRows / kRun];
#pragma unroll
    for (int i = 0; i < kRows; i += kRun) {
      runs[i / kRun] =
          update_.reads() ? load_pack<kRun>(column + places.row(i)) : Pack<Element, kRun>{};
    }
#pragma unroll
    for (int i = 0; i < kRows; ++i)
      runs[i / kRun][i % kRun] =
          update_(sums[i], runs[i / kRun][i % kRun], first_row_ + places.row(i));
#pragma unroll
    for (int i = 0; i < kRows; i += kRun) store_pack(column + places.row(i), runs[i / kRun]);
  }

  Update update_;
  Element* corner_;
  long long leading_;
  int first_row_;
  int rows_left_;
  int columns_left_;
};

}  // namespace tiled
