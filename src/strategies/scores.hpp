#pragma once

#include <optional>
#include <vector>

namespace hiptune {

/// Turns times into what the model fits: lower is better, with mean 0 and deviation 1. All that is
/// slower than most, and every failure, gets one score, so the model spends itself on the fast end.
std::vector<float> scores_of(const std::vector<std::optional<double>>& times);

}  // namespace hiptune
