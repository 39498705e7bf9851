#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace hiptune {

/// What a run found, a line at a time.
std::vector<std::string> findings_of(const Results& results);
/// The lines below the table: those, and what the run took.
std::vector<std::string> summary_of(const Results& results);

}  // namespace hiptune
