// Lets a search at one size of a sweep start from the results at the sizes before.
#pragma once

#include "problem/instance.hpp"
#include "strategies/strategy.hpp"

namespace hiptune {

/// Runs that lie further apart than this, which is a factor of 150, say little of each other.
inline constexpr double kFarthestTrusted = 5;

/// Adds up the logarithms of the sizes' ratios. Any difference counts a little, since a size may
/// select a case.
double size_distance(const Assignment& a, const Assignment& b);

/// Returns the weight in a warm start of a run at this distance.
inline double weight_at(double distance) { return 1 / ((1 + distance) * (1 + distance)); }

/// The nearest of `earlier_sizes` count most.
void warm_start_from_sizes(const std::vector<const Results*>& earlier_sizes,
                           const Instance& instance, SearchOptions& options);

}  // namespace hiptune
