// Lets a search start from what databases know of its kernel, at any size and on any device.
#pragma once

#include "hiptune/database.hpp"
#include "problem/instance.hpp"
#include "strategies/strategy.hpp"

namespace hiptune {

/// Returns the database that comes with hiptune, if it may know the problem.
std::optional<Path> shipped_database_for(const ProblemDefinition& problem, bool on_gpu);

/// Adds the most telling records to the warm start, and returns a line that says so, or nothing.
std::optional<std::string> warm_start_from_databases(const std::vector<const Database*>& databases,
                                                     const Instance& instance,
                                                     SearchOptions& options);

}  // namespace hiptune
