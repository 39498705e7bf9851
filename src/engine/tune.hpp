#pragma once

#include <optional>

#include "engine/options.hpp"
#include "results/observer.hpp"

namespace hiptune {

/// Searches, verifies and times, and writes the results file. An interrupted run returns what it
/// has. One that cannot go on saves what it has, and throws.
Results tune(const ProblemRules& problem, const RunOptions& options, Observer& observer,
             Trace& trace);

/// Only compiles. Writes a file only where the options name one.
Results check(const ProblemRules& problem, const Target& target, const RunOptions& options,
              Observer& observer, Trace& trace);

/// The device that tune() would use.
Target present_target(const DeviceChoice& choice);

/// Throws an InputError that names the constraints at fault where no configuration is valid.
void require_configurations(const Instance& instance);

}  // namespace hiptune
