// Computes the metrics that a program adds to the built-in ones.
#pragma once

#include "hiptune/options.hpp"

namespace hiptune {

/// Sets `trial.metrics`. A trial that failed gets none, and a metric that cannot be evaluated for
/// this trial is left out.
void compute_metrics(const std::vector<Metric>& metrics, const Assignment& sizes, Trial& trial);

/// Adds the problem's metrics and objectives, and has as much energy measured as they need. Doing
/// this twice changes nothing.
Options with_objectives_of(const ProblemDefinition& problem, Options options);

}  // namespace hiptune
