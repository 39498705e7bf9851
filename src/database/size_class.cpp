#include "database/size_class.hpp"

#include <algorithm>
#include <bit>

namespace hiptune {
namespace {

/// A larger parameter is no tile, and would be slow to factorise.
constexpr std::int64_t kLargestTile = 1 << 24;

bool is_flag(std::int64_t size) { return -kLargestFlag <= size && size <= kLargestFlag; }

std::uint64_t magnitude_of(std::int64_t size) {
  return size < 0 ? -static_cast<std::uint64_t>(size) : static_cast<std::uint64_t>(size);
}

}  // namespace

SizeClasses::SizeClasses(const Assignment& parameters, std::span<const std::int64_t> limits)
    : limits_(limits.begin(), limits.end()) {
  std::vector<std::int64_t> factors{1};
  for (const auto& [name, value] : parameters) {
    if (!value.is_integer() || value.integer() < 2 || value.integer() > kLargestTile) continue;
    std::int64_t rest = value.integer();
    for (const std::int64_t other : factors) limits_.push_back(rest * other);
    factors.push_back(rest);
    for (std::int64_t prime = 2; rest > 1; ++prime) {
      if (prime * prime > rest) prime = rest;
      if (rest % prime == 0 && std::ranges::count(primes_, prime) == 0) primes_.push_back(prime);
      while (rest % prime == 0) rest /= prime;
    }
  }
  std::erase_if(limits_,
                [](std::int64_t limit) { return std::has_single_bit(magnitude_of(limit)); });
}

SizeRange SizeClasses::covered_by(std::int64_t checked) const {
  if (is_flag(checked) || checked == INT64_MIN) return SizeRange::only(checked);
  if (checked < 0) {
    const SizeRange mirrored = covered_by(-checked);
    return {-mirrored.high, -mirrored.low, mirrored.step};
  }
  const auto power = static_cast<std::int64_t>(std::bit_floor(magnitude_of(checked)));
  SizeRange range{std::max(power, kLargestFlag + 1), power + (power - 1)};
  for (const std::int64_t limit : limits_) {
    if (limit <= checked) range.low = std::max(range.low, std::min(limit + 1, checked));
    if (limit >= checked) range.high = std::min(range.high, std::max(limit - 1, checked));
  }
  for (const std::int64_t prime : primes_) {
    while (checked / range.step % prime == 0) range.step *= prime;
  }
  return range;
}

std::int64_t magnitude_class(std::int64_t size) {
  if (is_flag(size)) return size;
  return (size < 0 ? -1 : 1) *
         (kLargestFlag + static_cast<std::int64_t>(std::bit_width(magnitude_of(size))));
}

}  // namespace hiptune
