// TILE_K steps of both operands in shared memory, and the TMA copies that bring them there.
#pragma once

#include "schedule.hpp"

namespace tiled {

// TMA moves lines of this length, and permutes the 16-byte pieces within each by the line's number,
// against bank conflicts. The pattern repeats after eight lines.
constexpr int kLineBytes = 128;
constexpr int kLine = kLineBytes / sizeof(Operand);

struct alignas(16) Line {
  char bytes[kLineBytes];
};

__device__ __forceinline__ int swizzled_offset(int line, int piece) {
  return line * kLineBytes + (piece ^ line % 8) * 16;
}

// TMA fills a line that lies outside the matrix with zeros, which takes it longer than
// fetching one. Past the last row of A or column of B such lines reach only sums that are not
// stored, so the kernels that have a map for the edge leave them out.
constexpr bool kTrimsEdges = GEMM_STORES_BY_TMA;

struct OperandMaps {
  const TensorMap& whole;
  // The same with a box of only the lines that the last whole box leaves.
  const TensorMap& edge = whole;
};

struct Operands {
  OperandMaps a, b;
};

struct PanelSource {
  const OperandMaps* maps;
  // The panel's first row of A or column of B, and how many the matrix has from there on.
  int index, left;
  int matrix;
};

// kLine steps of k for `kExtent` rows of A or columns of B. Where the matrix is contiguous along k,
// each of those has one line. Otherwise they come in squares of kLine, with one line a step.
// The `kFetchers` blocks that need the same panel fetch its boxes in turn.
template <int kExtent, bool kContiguousAlongK, int kFetchers>
struct Panel {
  static constexpr bool kAlongK = kContiguousAlongK;
  static constexpr int kBoxLines =
      kAlongK && MATRIX_CORE != CORE_WGMMA_SWAPPED ? kExtent / kFetchers : kLine;
  static_assert(kBoxLines % 8 == 0 && kExtent % kBoxLines == 0,
                "each block fetches whole boxes, which start where the swizzle does");

  // What all sharers' copies bring to each.
  static __device__ int bytes(const PanelSource& source) {
    if (!kTrimsEdges) return sizeof(Panel);
    const int lines = min(max(source.left, 0), kExtent);
    return (kAlongK ? lines : (lines + kLine - 1) / kLine * kLine) * kLineBytes;
  }

  __device__ __forceinline__ void load(const PanelSource& source, int k, ptx::Barrier& landed) {
#pragma unroll
    for (int first = 0; first < kExtent; first += kBoxLines * kFetchers) {
      const int line = first + blockIdx.x % kFetchers * kBoxLines;
      if (line >= kExtent) break;
      if (kTrimsEdges && line >= source.left) break;
      const bool is_cut = kTrimsEdges && kAlongK && line + kBoxLines > source.left;
      const int3 corner = kAlongK ? make_int3(k, source.index + line, source.matrix)
                                  : make_int3(source.index + line, k, source.matrix);
      ptx::load_box<2 + BATCHED, (kFetchers > 1)>(lines + line,
                                                  is_cut ? source.maps->edge : source.maps->whole,
                                                  corner, landed, 0b11 << first_sharer());
    }
  }

  Line lines[kExtent];
};

struct Slice {
  static constexpr int kPanels = TILE_K / kLine;
  static_assert(TILE_K % kLine == 0, "a slice consists of whole panels");

  using PanelOfA = Panel<TILE_M, TRANS_A, kClusterN>;
  using PanelOfB = Panel<TILE_N, !TRANS_B, kClusterM>;
  PanelOfA a[kPanels];
  PanelOfB b[kPanels];
};

// Fetches the slices of one Work.
class SliceLoader {
 public:
  __device__ SliceLoader(const Operands& from, Sizes sizes, const Work& work) {
    a_.maps = &from.a;
    a_.index = work.origin.x;
    a_.left = sizes.m - work.origin.x;
    b_.maps = &from.b;
    b_.index = work.origin.y;
    b_.left = sizes.n - work.origin.y;
    a_.matrix = b_.matrix = work.matrix;
  }

  __device__ int bytes() const {
    return Slice::kPanels * (Slice::PanelOfA::bytes(a_) + Slice::PanelOfB::bytes(b_));
  }

  __device__ __forceinline__ void load(Slice& slice, int k, ptx::Barrier& landed) const {
#pragma unroll
    for (int i = 0; i < Slice::kPanels; ++i) slice.a[i].load(a_, k + i * kLine, landed);
#pragma unroll
    for (int i = 0; i < Slice::kPanels; ++i) slice.b[i].load(b_, k + i * kLine, landed);
  }

 private:
  PanelSource a_, b_;
};

}  // namespace tiled
