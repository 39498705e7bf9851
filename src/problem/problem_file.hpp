#pragma once

#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace hiptune {

std::vector<std::string> built_in_tuners();

/// Loads a built-in tuner by its name, or else a problem file. Throws InputError.
Problem load_problem(const std::string& name_or_path);

}  // namespace hiptune
