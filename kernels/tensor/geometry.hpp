// How a tensor's transpose moves its elements. The host works this out, in the same layout.
#pragma once

namespace tensor {

constexpr int kMostDimensions = 8;

struct Dimension {
  long long extent, from_stride, to_stride;
  // For n under 2^31, n / extent is (n + the high half of n * multiplier) >> shift.
  unsigned multiplier, shift;
};

// Dimensions that one number counts through, fastest first.
struct Group {
  long long rank, volume;
  Dimension dimensions[kMostDimensions];
};

struct Geometry {
  // In the order of the output.
  Group all;
  // The same once more: those that lead in the input, those that then lead in the output, the rest.
  Group across, down, rest;
};

}  // namespace tensor
