#include <algorithm>
#include <cmath>
#include <random>

#include "builtin/sparse/matrix.hpp"
#include "support/large_memory.hpp"
#include "support/messages.hpp"

namespace hiptune::sparse {
namespace {

/// Gives random values to the places that it is told, and drops those outside the matrix.
class Builder {
 public:
  Builder(std::int64_t rows, std::int64_t entries_per_row) : rows_(rows) {
    constexpr std::int64_t kMostRows = 1 << 25;
    if (rows > kMostRows)
      throw InputError(fmt::format("a generated matrix has at most {} rows", kMostRows));
    entries_ = with_room_for<std::vector<Nonzero>>(rows * entries_per_row);
  }

  double fraction() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  void add(std::int64_t row, std::int64_t column) {
    if (row < rows_ && column >= 0 && column < rows_)
      entries_.push_back({row, column, 2 * fraction() - 1});
  }

  Matrix matrix() const { return {rows_, rows_, entries_}; }

 private:
  std::int64_t rows_;
  std::mt19937_64 random_;
  std::vector<Nonzero> entries_;
};

Matrix stencil5(std::int64_t rows) {
  const std::int64_t side = std::llround(std::sqrt(rows));
  Builder builder(rows, 5);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const std::int64_t step : {-side, std::int64_t{0}, side}) builder.add(row, row + step);
    if (row % side > 0) builder.add(row, row - 1);
    if (row % side < side - 1) builder.add(row, row + 1);
  }
  return builder.matrix();
}

Matrix stencil27(std::int64_t rows) {
  const std::int64_t side = std::llround(std::cbrt(rows));
  Builder builder(rows, 27);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (int i = 0; i < 27; ++i) {
      const std::int64_t x = row % side + i % 3 - 1;
      const std::int64_t y = row / side % side + i / 3 % 3 - 1;
      if (std::min(x, y) >= 0 && std::max(x, y) < side)
        builder.add(row, ((row / side / side + i / 9 - 1) * side + y) * side + x);
    }
  }
  return builder.matrix();
}

Matrix uniform(std::int64_t rows) {
  Builder builder(rows, 16);
  for (std::int64_t i = 0; i < 16 * rows; ++i) {
    const std::int64_t row = builder.below(rows);
    builder.add(row, builder.below(rows));
  }
  return builder.matrix();
}

/// Both ends of an edge are drawn so that degrees follow a power law with an exponent of 2.5.
/// A multiplication by a prime scatters the hubs.
Matrix power_law(std::int64_t rows) {
  constexpr std::int64_t kPrime = 2'654'435'761;
  Builder builder(rows, 16);
  const auto vertex = [&] {
    return static_cast<std::int64_t>(std::pow(builder.fraction(), 3) * static_cast<double>(rows)) *
           kPrime % rows;
  };
  for (std::int64_t i = 0; i < 16 * rows; ++i) {
    const std::int64_t row = vertex();
    builder.add(row, vertex());
  }
  return builder.matrix();
}

Matrix blocks(std::int64_t rows) {
  const std::int64_t bands = (rows + 3) / 4;
  Builder builder(rows, 32);
  for (std::int64_t block = 0; block < 8 * bands; ++block) {
    const std::int64_t column = 4 * builder.below(bands);
    for (int i = 0; i < 16; ++i) builder.add(block / 8 * 4 + i / 4, column + i % 4);
  }
  return builder.matrix();
}

Matrix band(std::int64_t rows) {
  Builder builder(rows, 15);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (int step = -5; step <= 5; ++step) builder.add(i, i + step);
    for (int dense = 1; dense <= 4; ++dense) builder.add(dense * rows / 5, i);
  }
  return builder.matrix();
}

}  // namespace

const std::vector<Kind>& matrix_kinds() {
  static const std::vector<Kind> kKinds{
      {"stencil5", 1 << 22, stencil5}, {"stencil27", std::int64_t{84} * 84 * 84, stencil27},
      {"uniform", 1 << 20, uniform},   {"power_law", 1 << 20, power_law},
      {"blocks", 1 << 19, blocks},     {"band", 1 << 20, band}};
  return kKinds;
}

}  // namespace hiptune::sparse
