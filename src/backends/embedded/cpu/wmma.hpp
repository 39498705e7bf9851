// CUDA's warp matrix functions, in place of <mma.h>. CUDA leaves a fragment's layout unspecified.
// Here each lane holds all of A and B, and every 32nd element of an accumulator.
#pragma once

#include "bfloat16.hpp"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

/// Rounds to ten bits of fraction, and a tie away from zero.
inline float __float_to_tf32(float value) {
  return isfinite(value) ? __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1fffU) : value;
}

template <class Element>
struct Stored : hiptune_cpu::Same<Element> {};
template <>
struct Stored<precision::tf32> : hiptune_cpu::Same<float> {};

template <class Use, int kM, int kN, int kK, class Element, class Layout = void>
struct fragment {
  using element_type = typename Stored<Element>::Type;
  using storage_element_type = element_type;

  static constexpr int kRows = __is_same(Use, matrix_b) ? kK : kM;
  static constexpr int kColumns = __is_same(Use, matrix_a) ? kK : kN;
  static constexpr int kLanes = __is_same(Use, accumulator) ? 32 : 1;
  static constexpr layout_t kLayout = __is_same(Layout, col_major) ? mem_col_major : mem_row_major;
  static constexpr int num_elements = kRows * kColumns / kLanes;

  static int row_of(int i) { return (i * kLanes + __lane_id() % kLanes) / kColumns; }
  static int column_of(int i) { return (i * kLanes + __lane_id() % kLanes) % kColumns; }
  static size_t offset_of(int i, size_t stride, layout_t layout) {
    return layout == mem_row_major ? row_of(i) * stride + column_of(i)
                                   : column_of(i) * stride + row_of(i);
  }

  element_type x[num_elements];
};

template <class Fragment>
void fill_fragment(Fragment& to, typename Fragment::element_type value) {
  for (auto& element : to.x) element = value;
}

template <class Fragment>
void load_matrix_sync(Fragment& to, const typename Fragment::element_type* from, unsigned stride,
                      layout_t layout = Fragment::kLayout, int site = __builtin_LINE()) {
  __syncwarp(~0ULL, site);
  for (int i = 0; i < to.num_elements; ++i) to.x[i] = from[to.offset_of(i, stride, layout)];
  __syncwarp(~0ULL, site);
}

template <class Fragment>
void store_matrix_sync(typename Fragment::element_type* to, const Fragment& from, unsigned stride,
                       layout_t layout, int site = __builtin_LINE()) {
  __syncwarp(~0ULL, site);
  for (int i = 0; i < from.num_elements; ++i) to[from.offset_of(i, stride, layout)] = from.x[i];
  __syncwarp(~0ULL, site);
}

template <class Result, class Left, class Right, class Addend>
void mma_sync(Result& d, const Left& a, const Right& b, const Addend& c) {
  for (int i = 0; i < d.num_elements; ++i) {
    double sum = c.x[i];
    for (int k = 0; k < a.kColumns; ++k) {
      sum += static_cast<double>(a.x[d.row_of(i) * a.kColumns + k]) *
             static_cast<double>(b.x[k * b.kColumns + d.column_of(i)]);
    }
    d.x[i] = sum;
  }
}

}  // namespace nvcuda::wmma
