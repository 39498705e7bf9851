#pragma once

#include "engine/options.hpp"
#include "results/observer.hpp"

namespace hiptune {

/// Runs configurations on the cpu backend under the sanitizer, with waves of 32 and of 64. The
/// observer sees each of the two runs; the results have each configuration once, with its first
/// fault.
Results sanitize(const ProblemRules& problem, const RunOptions& options, Observer& observer,
                 Trace& trace);

}  // namespace hiptune
