#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace hiptune {

/// The lines below the table.
std::vector<std::string> summary_of(const Results& results);

}  // namespace hiptune
