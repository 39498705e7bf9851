#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace hiptune::sparse {

using Number = std::complex<double>;

struct Nonzero {
  std::int64_t row = 0;
  std::int64_t column = 0;
  Number value;
};

/// Compressed rows, each sorted and with no column twice. All counts from 0.
struct Matrix {
  /// The entries may come in any order. Those in one place are added up.
  Matrix(std::int64_t row_count, std::int64_t column_count, const std::vector<Nonzero>& unsorted);

  std::int64_t entries() const { return offsets.back(); }
  std::int64_t length(std::int64_t row) const { return offsets[row + 1] - offsets[row]; }
  Matrix transposed() const;

  std::int64_t rows;
  std::int64_t columns;
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> indices;
  std::vector<Number> values;
};

/// Throws an InputError that names the file, the line and the cause.
Matrix read_matrix_market(const std::string& path);

struct Kind {
  std::string name;
  /// For ten to twenty million entries.
  std::int64_t usual_rows;
  /// Square, and the same on every machine.
  Matrix (*generate)(std::int64_t rows);
};

const std::vector<Kind>& matrix_kinds();

}  // namespace hiptune::sparse
