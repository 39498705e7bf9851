// Refuses options that no run could follow.
#pragma once

#include "hiptune/session.hpp"
#include "problem/instance.hpp"

namespace hiptune {

// Each of these throws an InputError that names the option.
void check_options(const SessionOptions& options);
void check_options(const Options& options);
/// Checks the names of the metrics and objectives, among which the problem's must be by now.
void check_objectives(const Options& options);
/// Checks that the metrics read only what a trial of this instance has.
void check_metrics(const Options& options, const Instance& instance);

/// Throws an InputError that names the constraints at fault where no configuration is valid.
void require_configurations(const Instance& instance);

}  // namespace hiptune
