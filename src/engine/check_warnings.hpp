// Finds the signs that a finished search proves less than its table suggests.
#pragma once

#include "hiptune/results.hpp"
#include "problem/instance.hpp"

namespace hiptune {

/// Returns a warning for each.
std::vector<std::string> check_warnings_for(const Results& results, const Instance& instance);

}  // namespace hiptune
