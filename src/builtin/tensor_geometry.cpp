#include "builtin/tensor_geometry.hpp"

#include <algorithm>
#include <bit>

namespace hiptune {
namespace {

using tensor::Dimension;
using tensor::Group;

/// A group this long fills several tiles, so that little of the last one is wasted.
constexpr std::int64_t kLongEnough = 512;

void add_dimension(Group& group, Dimension dimension) {
  // Granlund and Montgomery, "Division by invariant integers using multiplication".
  const auto extent = static_cast<std::uint64_t>(dimension.extent);
  dimension.shift = std::bit_width(extent - 1);
  dimension.multiplier =
      static_cast<unsigned>((((std::uint64_t{1} << dimension.shift) - extent) << 32) / extent + 1);
  group.dimensions[group.rank++] = dimension;
  group.volume *= dimension.extent;
}

/// In the order of the output.
std::vector<Dimension> merged_dimensions(const std::vector<std::int64_t>& extents,
                                         const std::vector<std::int64_t>& permutation) {
  std::vector<std::int64_t> strides{1};
  for (const std::int64_t extent : extents) strides.push_back(strides.back() * extent);
  std::vector<Dimension> merged;
  std::int64_t volume = 1;
  for (const std::int64_t source : permutation) {
    if (extents[source] == 1) continue;
    if (!merged.empty() && merged.back().from_stride * merged.back().extent == strides[source]) {
      merged.back().extent *= extents[source];
    } else {
      merged.push_back({extents[source], strides[source], volume, 0, 0});
    }
    volume *= extents[source];
  }
  return merged.empty() ? std::vector<Dimension>{{1, 1, 1, 0, 0}} : merged;
}

}  // namespace

tensor::Geometry geometry_of(const std::vector<std::int64_t>& extents,
                             const std::vector<std::int64_t>& permutation) {
  const Group empty{0, 1, {}};
  tensor::Geometry geometry{empty, empty, empty, empty};
  std::vector<Dimension> left = merged_dimensions(extents, permutation);
  for (const Dimension& dimension : left) add_dimension(geometry.all, dimension);
  const bool turns = left[0].from_stride != 1;
  const auto extend = [&](Group& group, auto stride, std::int64_t first_stride) {
    const auto next = std::ranges::find(left, first_stride * group.volume, stride);
    if (next == left.end() || group.volume >= kLongEnough) return;
    add_dimension(group, *next);
    left.erase(next);
  };
  const auto across = [&] { extend(geometry.across, &Dimension::from_stride, 1); };
  across();
  const auto down = [&] {
    extend(geometry.down, &Dimension::to_stride, turns ? 1 : geometry.across.volume);
  };
  for (int step = 0; step < tensor::kMostDimensions; ++step) {
    down();
    if (turns) across();
  }
  for (const Dimension& dimension : left) add_dimension(geometry.rest, dimension);
  return geometry;
}

}  // namespace hiptune
