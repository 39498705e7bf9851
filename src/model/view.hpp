// A buffer that is not simply a run of elements by itself at an aligned address.
#pragma once

#include <cstdint>
#include <vector>

namespace hiptune {

/// The kernels that copy a view take at most this many axes.
inline constexpr int kMostViewAxes = 8;

/// Views that overlap share a region of memory, and a worker rebuilds the same overlaps.
struct View {
  int region = 0;
  /// The bytes from the region's start, which is aligned, to the first element.
  std::int64_t offset = 0;
  /// In elements. Both are empty for a contiguous view.
  std::vector<std::int64_t> shape = {};
  std::vector<std::int64_t> strides = {};
  bool overlaps = false;
};

/// The bytes that a buffer's elements reach, counted from its first element.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
};

inline ByteRange byte_range_of(const View& view, std::int64_t count, std::int64_t element_bytes) {
  if (view.shape.empty() || count == 0) return {0, count * element_bytes};
  ByteRange range{0, element_bytes};
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    const std::int64_t reach = (view.shape[axis] - 1) * view.strides[axis] * element_bytes;
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

inline constexpr std::uint64_t kGuardBytes = 65'536;

/// Returns the size of the memory that holds this many bytes between two guard zones.
inline std::uint64_t with_guards(std::uint64_t bytes) {
  constexpr std::uint64_t kAlignment = 16;
  return (bytes + kAlignment - 1) / kAlignment * kAlignment + 2 * kGuardBytes;
}

}  // namespace hiptune
