#pragma once

#include "problem/instance.hpp"
#include "search/strategy.hpp"

namespace hiptune {

/// Lets a search start from the results files of other sizes, of which the last is the nearest.
SearchOptions with_head_start(SearchOptions options, const std::vector<Path>& earlier_sizes,
                              const Instance& instance);

}  // namespace hiptune
