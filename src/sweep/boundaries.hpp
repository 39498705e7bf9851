// Finds where, between the sizes of a sweep, one kept configuration overtakes another.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

namespace hiptune {

/// The cost of each kept configuration at one size. It is infinite where one cannot serve there.
using KeptCosts = std::vector<double>;
/// Shapes that differ only in one size, by its value.
using SizeLine = std::map<std::int64_t, KeptCosts>;

/// Adds at most `most` sizes, so that each size in between loses little by taking the best
/// configuration of its nearest. `measure` gets the index of a line and a size.
void refine_boundaries(std::vector<SizeLine>& lines, std::size_t most,
                       const std::function<KeptCosts(std::size_t, std::int64_t)>& measure);

}  // namespace hiptune
