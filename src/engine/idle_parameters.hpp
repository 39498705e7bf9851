// Finds parameters that do nothing, as a misspelt one does.
#pragma once

#include "hiptune/results.hpp"

namespace hiptune {

/// Warns of each parameter whose values gave the same code and launches wherever two trials differ
/// in it alone. Such pairs must cover all of its values that were compiled.
std::vector<std::string> idle_parameter_warnings(const Results& results);

}  // namespace hiptune
