#pragma once

#include <optional>
#include <vector>

#include "hiptune/timing_method.hpp"
#include "hiptune/trial.hpp"

namespace hiptune {

/// `samples` must not be empty.
Timing summarise(std::vector<double> samples, Statistic statistic);

/// Returns whether the default method takes another sample, given the run's best time so far.
bool wants_another_sample(const std::vector<double>& samples, std::optional<double> best_ms);

/// Returns whether one launch shows a configuration too far behind to deserve another.
bool is_hopeless(double first_ms, double best_ms, bool on_gpu);

/// Returns whether two times differ by less than their samples can show.
bool is_tie(const Timing& a, const Timing& b);

}  // namespace hiptune
