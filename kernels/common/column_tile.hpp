// How the kernels that visit each element of a column-major matrix once share it out.
// BLOCK_M threads lie along a column, with VECTOR rows each. A block has BLOCK_N such lines of
// threads, and each line takes ITEMS columns.
#pragma once

#include "bounds.hpp"

struct ColumnTile {
  static constexpr int kRows = BLOCK_M * VECTOR;
  static constexpr int kColumns = BLOCK_N * ITEMS;

  // Blocks go down the columns first, so that those that run together touch neighbouring memory.
  __device__ explicit ColumnTile(int rows) {
    const unsigned tiles = (rows - 1) / kRows + 1;
    first_row = blockIdx.x % tiles * kRows;
    first_column = blockIdx.x / tiles * kColumns;
    row = first_row + threadIdx.x % BLOCK_M * VECTOR;
  }

  __device__ long long column(int item) const {
    return first_column + item * BLOCK_N + threadIdx.x / BLOCK_M;
  }
  __device__ bool inside(int rows, int columns) const {
    return rows % VECTOR == 0 && first_row + kRows <= rows && first_column + kColumns <= columns;
  }
  // How many of this thread's rows exist in one of its columns.
  __device__ long long left(int item, int rows, int columns) const {
    return column(item) < columns ? rows - row : 0;
  }

  long long first_row;
  long long first_column;
  long long row;
};
