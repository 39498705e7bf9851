// Decides whether an array is as long as a checked one was, for the call's sizes.
#pragma once

#include <cstdint>
#include <span>

namespace hiptune {

/// A number in the call that was checked, and in the present one.
struct Change {
  std::int64_t before;
  std::int64_t now;
};

/// No signature says how long an array must be, so this assumes the tightest relation to the sizes
/// that the checked length fits. A relation that held only by chance costs one more check.
bool keeps_length(Change length, std::span<const Change> sizes);

}  // namespace hiptune
