// A routine's tuner takes the parameters that it shares with a kernel's tuner from that one's
// winner.
#pragma once

#include <span>

#include "problem/instance.hpp"

namespace hiptune {

/// Fixes those parameters in `options`, and tells its observers. A winner comes from a results file
/// beside the output or, where there is no output, from `finished`.
void add_inherited_winners(const ValidatedProblem& problem, const Target& target,
                           std::span<const Results> finished, Options& options);

}  // namespace hiptune
