// How a run's results were checked. docs/verification.md explains the terms.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "hiptune/export.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// What one result buffer was allowed on the usual data at the tuned size, and what it took.
struct BufferAccuracy {
  std::string name = {};
  /// An element passes where |got - wanted| <= absolute + relative * max(|wanted|, typical).
  double relative = 0;
  double absolute = 0;
  double typical = 0;
  /// The largest error seen, on the scale of `relative`.
  double largest_error = 0;
};

struct Verification {
  /// The winner's accuracy, for each result.
  std::vector<BufferAccuracy> buffers = {};
  /// Names the sets of data on which the winner was checked.
  std::vector<std::string> data_sets = {};
  /// Says for each set that could not be used why that is.
  std::map<std::string, std::string> dropped = {};
};

}  // namespace hiptune
