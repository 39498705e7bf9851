#include "builtin/sparse/matrix.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "support/large_memory.hpp"
#include "support/parallel.hpp"

namespace hiptune::sparse {

Matrix::Matrix(std::int64_t row_count, std::int64_t column_count,
               const std::vector<Nonzero>& unsorted)
    : rows(row_count),
      columns(column_count),
      offsets(rows + 1),
      indices(filled_with<std::vector<std::int64_t>>(unsorted.size())),
      values(filled_with<std::vector<Number>>(unsorted.size())) {
  // Sent straight to its row, each entry would miss the cache. So they go to bands of rows first,
  // each with its place as one number.
  constexpr std::size_t kMostBands = 512;
  const int shift = std::bit_width(static_cast<std::uint64_t>(rows) / kMostBands);
  std::vector<std::int64_t> starts(kMostBands + 1);
  for (const Nonzero& entry : unsorted) ++starts[(entry.row >> shift) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int64_t> ends = starts;
  const int column_bits = std::bit_width(static_cast<std::uint64_t>(columns));
  for (const Nonzero& entry : unsorted) {
    const std::int64_t at = ends[entry.row >> shift]++;
    indices[at] = entry.row << column_bits | entry.column;
    values[at] = entry.value;
  }
  const auto sort_bands = [&](std::int64_t first, std::int64_t end) {
    std::vector<std::pair<std::int64_t, Number>> sorted;
    for (std::int64_t band = first; band < end; ++band) {
      sorted.clear();
      for (std::int64_t at = starts[band]; at < ends[band]; ++at)
        sorted.emplace_back(indices[at], values[at]);
      std::ranges::sort(sorted, {}, &decltype(sorted)::value_type::first);
      for (std::int64_t at = starts[band]; at < ends[band]; ++at)
        std::tie(indices[at], values[at]) = sorted[at - starts[band]];
    }
  };
  constexpr std::size_t kFewEntries = 1 << 16;
  in_parallel(kMostBands, sort_bands, unsorted.size() < kFewEntries ? kMostBands : 1);
  std::int64_t kept = 0;
  for (std::int64_t at = 0, last = -1; at < std::ssize(indices); ++at) {
    const std::int64_t place = indices[at];
    if (std::exchange(last, place) == place) {
      values[kept - 1] += values[at];
      continue;
    }
    const std::int64_t row = place >> column_bits;
    ++offsets[row + 1];
    indices[kept] = place - (row << column_bits);
    values[kept++] = values[at];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  indices.resize(kept);
  values.resize(kept);
}

Matrix Matrix::transposed() const {
  auto turned = with_room_for<std::vector<Nonzero>>(entries());
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t at = offsets[row]; at < offsets[row + 1]; ++at)
      turned.push_back({indices[at], row, values[at]});
  }
  return {columns, rows, turned};
}

}  // namespace hiptune::sparse
