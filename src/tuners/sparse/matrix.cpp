#include "tuners/sparse/matrix.hpp"

#include <algorithm>
#include <numeric>

namespace hiptune::sparse {

Matrix::Matrix(std::int64_t row_count, std::int64_t column_count,
               const std::vector<Entry>& unsorted)
    : rows(row_count), columns(column_count), offsets(rows + 1) {
  for (const Entry& entry : unsorted) ++offsets[entry.row + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  indices.resize(unsorted.size());
  values.resize(unsorted.size());
  std::vector<std::int64_t> ends(offsets.begin(), offsets.end() - 1);
  for (const Entry& entry : unsorted) {
    indices[ends[entry.row]] = entry.column;
    values[ends[entry.row]++] = entry.value;
  }
  std::vector<std::pair<std::int64_t, Number>> line;
  std::int64_t kept = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    line.clear();
    for (std::int64_t at = offsets[row]; at < ends[row]; ++at)
      line.emplace_back(indices[at], values[at]);
    std::ranges::sort(line, {}, &decltype(line)::value_type::first);
    offsets[row] = kept;
    for (const auto& [column, value] : line) {
      if (kept > offsets[row] && indices[kept - 1] == column) {
        values[kept - 1] += value;
      } else {
        indices[kept] = column;
        values[kept++] = value;
      }
    }
  }
  offsets[rows] = kept;
  indices.resize(kept);
  values.resize(kept);
}

Matrix Matrix::transposed() const {
  std::vector<Entry> turned;
  turned.reserve(entries());
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t at = offsets[row]; at < offsets[row + 1]; ++at)
      turned.push_back({indices[at], row, values[at]});
  }
  return {columns, rows, turned};
}

}  // namespace hiptune::sparse
