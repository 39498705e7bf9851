// The sizes for which a pass at one size is evidence. docs/evidence.md gives the reasons.
#pragma once

#include <span>

#include "hiptune/value.hpp"

namespace hiptune {

/// Integers up to this size select modes, so each is a class of its own.
inline constexpr std::int64_t kLargestFlag = 8;

/// The multiples of `step` from `low` to `high`.
struct SizeRange {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;
  std::int64_t step = 1;

  static SizeRange only(std::int64_t size) { return {size, size}; }
  bool holds(std::int64_t size) const { return low <= size && size <= high && size % step == 0; }
};

/// Knows where one configuration may behave otherwise.
class SizeClasses {
 public:
  /// See Evidence::limits.
  SizeClasses(const Assignment& parameters, std::span<const std::int64_t> limits);

  /// Returns the sizes between the same powers of two and limits that are no more ragged than it.
  SizeRange covered_by(std::int64_t checked) const;

 private:
  std::vector<std::int64_t> limits_;
  std::vector<std::int64_t> primes_{2};
};

/// Returns a number that all sizes share which one pass could cover.
std::int64_t magnitude_class(std::int64_t size);

}  // namespace hiptune
