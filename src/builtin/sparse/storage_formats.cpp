#include "builtin/sparse/storage_formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <limits>
#include <numeric>

#include "support/large_memory.hpp"
#include "support/parallel.hpp"

namespace hiptune::sparse {
namespace {

using Indices = std::vector<std::int64_t>;

constexpr double kMostPadding = 4;
/// So small a matrix may be padded at will.
constexpr double kHarmlessValues = 1 << 16;

/// An array of numbers in the precision that is tuned.
class Values {
 public:
  Values(std::int64_t count, std::int64_t precision)
      : complex_(precision > 64),
        wide_(precision % 100 == 64),
        size_(std::size_t{4} << (complex_ + wide_)),
        bytes_(filled_with<std::string>(count * size_)) {}

  void set(std::int64_t at, Number value) {
    const std::complex<float> narrow(value);
    std::memcpy(&bytes_[at * size_], wide_ ? static_cast<const void*>(&value) : &narrow, size_);
  }

  Data data() { return Data(std::move(bytes_)); }

 private:
  int complex_;
  int wide_;
  std::size_t size_;
  std::string bytes_;
};

/// An array of indices in the width and from the base that are tuned. One that is never set is -1.
class IndexArray {
 public:
  IndexArray(std::int64_t count, const StorageFormat& storage)
      : size_(storage.index_bits / CHAR_BIT),
        base_(storage.base),
        bytes_(filled_with<std::string>(count * size_, base_ == 0 ? '\xff' : '\0')) {}

  IndexArray(const Indices& all, const StorageFormat& storage)
      : IndexArray(std::ssize(all), storage) {
    for (std::int64_t at = 0; at < std::ssize(all); ++at) set(at, all[at]);
  }

  void set(std::int64_t at, std::int64_t index) {
    index += base_;
    // The low bytes come first, here and on every GPU.
    std::memcpy(&bytes_[at * size_], &index, size_);
  }

  Data data() { return Data(std::move(bytes_)); }

 private:
  std::size_t size_;
  std::int64_t base_;
  std::string bytes_;
};

class Converter {
 public:
  explicit Converter(const StorageFormat& storage) : storage_(storage) {}

  Preparation run(const Matrix& matrix) {
    const std::string& format = storage_.format;
    if (!fits(matrix, static_cast<double>(matrix.entries()))) return result_;
    if (format == "csc") {
      compressed(matrix.transposed());
    } else if (format.starts_with("coo")) {
      coordinates(matrix, 0);
    } else if (format == "csr" || format == "bsr") {
      compressed(matrix);
    } else {
      const std::int64_t width = format == "hyb" ? common_length(matrix) : INT64_MAX;
      padded(matrix, width);
      if (format == "hyb" && result_.refusal.empty()) coordinates(matrix, width);
    }
    for (const std::string& name : kConversionNames)
      result_.values.emplace_back(name, values_[name]);
    return std::move(result_);
  }

 private:
  bool fits(const Matrix& matrix, double stored) {
    // Kernels step a little past the last index.
    constexpr double kLargestIndex = std::numeric_limits<std::int32_t>::max() - (1 << 16);
    const double growth = stored / static_cast<double>(matrix.entries());
    if (growth > kMostPadding && stored > kHarmlessValues) {
      result_.refusal = fmt::format("padding would make {:.0f} values of {}, {:.1f} times as many",
                                    stored, matrix.entries(), growth);
    } else if (storage_.index_bits == 32 && stored > kLargestIndex) {
      result_.refusal = "its indices need INDEX_BITS=64";
    }
    return result_.refusal.empty();
  }

  std::int64_t bands_of(const Matrix& matrix) const {
    return (matrix.rows + storage_.side - 1) / storage_.side;
  }

  /// Of the entries in one row of blocks.
  std::span<const std::int64_t> columns_in(const Matrix& matrix, std::int64_t band) const {
    const std::int64_t side = storage_.side;
    return {matrix.indices.begin() + matrix.offsets[band * side],
            matrix.indices.begin() + matrix.offsets[std::min(band * side + side, matrix.rows)]};
  }

  /// How many blocks each row of blocks has.
  Indices block_counts(const Matrix& matrix) const {
    auto counts = filled_with<Indices>(bands_of(matrix));
    in_parallel(std::ssize(counts), [&](std::int64_t first, std::int64_t end) {
      Indices scratch;
      for (std::int64_t band = first; band < end; ++band)
        counts[band] = std::ssize(blocks_in(matrix, band, scratch));
    });
    return counts;
  }

  /// The columns of the blocks in one row of blocks.
  std::span<const std::int64_t> blocks_in(const Matrix& matrix, std::int64_t band,
                                          Indices& scratch) const {
    const std::span<const std::int64_t> columns = columns_in(matrix, band);
    if (storage_.side == 1) return columns;
    scratch.clear();
    for (const std::int64_t column : columns) scratch.push_back(column / storage_.side);
    std::ranges::sort(scratch);
    return {scratch.begin(), std::unique(scratch.begin(), scratch.end())};
  }

  /// A band's blocks lie `step` apart, from its `start` on. What no block takes is padding.
  template <class Start>
  void place_blocks(const Matrix& matrix, const Indices& offsets, Start start, std::int64_t step,
                    std::int64_t width) {
    const std::int64_t side = storage_.side;
    if (!fits(matrix, static_cast<double>(offsets.back()) * static_cast<double>(side * side)))
      return;
    IndexArray indices(offsets.back(), storage_);
    Values values(offsets.back() * side * side, storage_.precision);
    const auto place_band = [&](std::int64_t band, std::span<const std::int64_t> blocks) {
      for (std::int64_t row = band * side; row < std::min(band * side + side, matrix.rows); ++row) {
        std::int64_t block = 0;
        for (std::int64_t i = 0; i < std::min(matrix.length(row), width); ++i) {
          const std::int64_t column = matrix.indices[matrix.offsets[row] + i];
          while (blocks[block] * side + side <= column) ++block;
          const std::int64_t at = start(band) + block * step;
          indices.set(at, blocks[block]);
          values.set((at * side + row - band * side) * side + column - blocks[block] * side,
                     matrix.values[matrix.offsets[row] + i]);
        }
      }
    };
    in_parallel(bands_of(matrix), [&](std::int64_t first, std::int64_t end) {
      Indices scratch;
      for (std::int64_t band = first; band < end; ++band)
        place_band(band, blocks_in(matrix, band, scratch));
    });
    result_.inputs["offsets"] = IndexArray(offsets, storage_).data();
    result_.inputs["indices"] = indices.data();
    result_.inputs["values"] = values.data();
  }

  void compressed(const Matrix& matrix) {
    auto offsets = filled_with<Indices>(bands_of(matrix) + 1);
    const Indices counts = block_counts(matrix);
    std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
    place_blocks(
        matrix, offsets, [&](std::int64_t band) { return offsets[band]; }, 1, INT64_MAX);
  }

  void padded(const Matrix& matrix, std::int64_t width) {
    constexpr std::int64_t kAlignment = 32;
    const Indices counts = block_counts(matrix);
    const std::int64_t bands = std::ssize(counts);
    const std::int64_t height =
        storage_.slice > 0 ? storage_.slice : (bands + kAlignment - 1) / kAlignment * kAlignment;
    Indices offsets{0};
    for (std::int64_t first = 0; first < bands; first += height) {
      std::int64_t longest = 0;
      for (std::int64_t band = first; band < std::min(first + height, bands); ++band)
        longest = std::max(longest, std::min(counts[band], width));
      offsets.push_back(offsets.back() + longest * height);
    }
    values_["height"] = height;
    place_blocks(
        matrix, offsets, [&](std::int64_t band) { return offsets[band / height] + band % height; },
        height, width);
  }

  /// The length that a third of the rows reach, as Bell and Garland chose it for HYB.
  static std::int64_t common_length(const Matrix& matrix) {
    Indices lengths(matrix.rows);
    for (std::int64_t row = 0; row < matrix.rows; ++row) lengths[row] = matrix.length(row);
    const auto third = lengths.begin() + 2 * matrix.rows / 3;
    std::nth_element(lengths.begin(), third, lengths.end());
    return *third;
  }

  /// Of each row, what follows its first `skipped` entries.
  void coordinates(const Matrix& matrix, std::int64_t skipped) {
    auto starts = filled_with<Indices>(matrix.rows + 1);
    for (std::int64_t row = 0; row < matrix.rows; ++row)
      starts[row + 1] = starts[row] + std::max<std::int64_t>(matrix.length(row) - skipped, 0);
    const std::int64_t count = starts.back();
    const bool pairs = storage_.format == "coo_interleaved";
    IndexArray places(2 * count, storage_);
    Values values(count, storage_.precision);
    in_parallel(matrix.rows, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t row = first; row < end; ++row) {
        for (std::int64_t i = starts[row]; i < starts[row + 1]; ++i) {
          const std::int64_t at = matrix.offsets[row] + skipped + i - starts[row];
          places.set(pairs ? 2 * i : i, row);
          places.set(pairs ? 2 * i + 1 : count + i, matrix.indices[at]);
          values.set(i, matrix.values[at]);
        }
      }
    });
    values_["loose"] = count;
    result_.inputs["places"] = places.data();
    result_.inputs["loose_values"] = values.data();
  }

  const StorageFormat& storage_;
  Preparation result_;
  std::map<std::string, std::int64_t> values_;
};

}  // namespace

Preparation convert(const Matrix& matrix, const StorageFormat& storage) {
  return Converter(storage).run(matrix);
}

Preparation with_chunks(Preparation csr, const Matrix& matrix, const StorageFormat& storage) {
  constexpr std::int64_t kFields = 4;
  const std::int64_t most = storage.chunk;
  const Indices& offsets = matrix.offsets;
  Indices pieces;
  Indices whole;
  for (std::int64_t row = 0, end = 0; row < matrix.rows; row = std::max(end, row + 1)) {
    for (end = row;
         end < matrix.rows && end - row < most && offsets[end + 1] - offsets[row] <= most;)
      ++end;
    if (end > row)
      whole.insert(whole.end(), {row, end - row, offsets[row], offsets[end] - offsets[row]});
    for (std::int64_t at = offsets[row]; end == row && at < offsets[row + 1]; at += most)
      pieces.insert(pieces.end(), {row, 0, at, std::min(most, offsets[row + 1] - at)});
  }
  csr.values.emplace_back("piece_count", std::ssize(pieces) / kFields);
  pieces.insert(pieces.end(), whole.begin(), whole.end());
  csr.values.emplace_back("chunk_count", std::ssize(pieces) / kFields);
  csr.inputs["chunks"] = IndexArray(pieces, {.index_bits = storage.index_bits}).data();
  return csr;
}

}  // namespace hiptune::sparse
