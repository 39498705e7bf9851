#pragma once

#include <list>

#include "builtin/sparse/storage_formats.hpp"
#include "hiptune/results.hpp"

namespace hiptune::sparse {

/// The host's side of tuning one matrix, or one kind of matrix at any size.
class SpmvHost {
 public:
  explicit SpmvHost(std::function<Matrix(std::int64_t rows)> source) : source_(std::move(source)) {}

  const Matrix& matrix(std::int64_t rows);
  Preparation prepare(const Scope& scope);
  /// The reference. It sums in long double.
  void multiply(const HostCall& call);
  std::vector<std::string> summary(const Results& results);

 private:
  using Key = std::pair<std::int64_t, StorageFormat>;

  struct Cost {
    double megabytes = 0;
    double milliseconds = 0;
  };

  const Preparation& converted(const Key& key);

  std::function<Matrix(std::int64_t)> source_;
  /// In both lists, the most recently used comes first.
  std::list<Matrix> matrices_;
  std::list<std::pair<Key, Preparation>> conversions_;
  std::map<Key, Cost> costs_;
};

}  // namespace hiptune::sparse
