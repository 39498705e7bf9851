// From compressed rows to what each format's kernels read. kernels/sparse has the layouts.
#pragma once

#include "builtin/sparse/matrix.hpp"
#include "hiptune/host.hpp"

namespace hiptune::sparse {

struct StorageFormat {
  std::string format;
  std::int64_t side = 1;
  std::int64_t slice = 0;
  /// For csr_balanced, the entries of a block of threads.
  std::int64_t chunk = 0;
  std::int64_t index_bits = 32;
  std::int64_t base = 0;
  /// As the macro PRECISION.
  std::int64_t precision = 32;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison with 0
  auto operator<=>(const StorageFormat&) const = default;
};

/// The names of the values that a conversion gives.
inline const std::vector<std::string> kConversionNames{"height", "loose", "chunk_count",
                                                       "piece_count"};

/// Refuses, before it allocates anything, a format that would mostly be padding.
Preparation convert(const Matrix& matrix, const StorageFormat& storage);
/// csr_balanced is CSR and a list of chunks. Its values follow CSR's, and so replace them.
Preparation with_chunks(Preparation csr, const Matrix& matrix, const StorageFormat& storage);

}  // namespace hiptune::sparse
