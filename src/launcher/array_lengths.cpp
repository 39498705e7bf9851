#include "launcher/array_lengths.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace hiptune {
namespace {

constexpr std::int64_t kFew = 4;

/// Covers lengths such as `rows * columns * 3`.
std::optional<double> needed_as_product(std::int64_t length, std::span<const Change> sizes) {
  std::int64_t rest = length;
  double product = 1;
  for (const Change& size : sizes) {
    if (rest % size.before != 0) continue;
    rest /= size.before;
    // Of sizes that were equal, any may be the one that counts.
    std::int64_t largest = size.now;
    for (const Change& twin : sizes) {
      if (twin.before == size.before) largest = std::max(largest, twin.now);
    }
    product *= static_cast<double>(largest);
  }
  return rest < length ? std::optional(product * static_cast<double>(rest)) : std::nullopt;
}

/// Covers lengths such as `n + 1` and `ceil_div(n, 32)`.
std::optional<std::int64_t> needed_for(std::int64_t length, Change size) {
  constexpr std::int64_t kLongestHalo = 16;
  if (length >= size.before) {
    const bool has_halo = length / size.before <= kFew && length % size.before <= kLongestHalo;
    return has_halo ? std::optional(length + length / size.before * (size.now - size.before))
                    : std::nullopt;
  }
  if (length < 2) return std::nullopt;
  const std::int64_t least_group = (size.before - 1) / length + 1;
  const std::int64_t group =
      size.before % length == 0
          ? least_group
          : static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least_group)));
  const auto groups = [&](std::int64_t elements) { return (elements - 1) / group + 1; };
  return groups(size.before) == length ? std::optional(groups(size.now)) : std::nullopt;
}

}  // namespace

bool keeps_length(Change length, std::span<const Change> sizes) {
  if (const std::optional<double> needed = needed_as_product(length.before, sizes))
    return static_cast<double>(length.now) >= *needed;
  bool follows_a_size = false;
  for (const Change& size : sizes) {
    const std::optional<std::int64_t> needed = needed_for(length.before, size);
    follows_a_size = follows_a_size || needed;
    // An array with room to spare may still hold a few elements for each of the size's.
    if (needed ? length.now < *needed
               : length.now / size.now < std::min(length.before / size.before, kFew))
      return false;
  }
  return follows_a_size || length.now >= length.before;
}

}  // namespace hiptune
