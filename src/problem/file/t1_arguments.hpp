#pragma once

#include "problem/definitions.hpp"
#include "problem/json_place.hpp"
#include "problem/problem.hpp"

namespace hiptune {

/// Adds a T1 kernel's Arguments and ReferenceArguments to a problem that has its one launch.
void read_t1_arguments(const JsonPlace& kernel, const Definitions& definitions, const Path& folder,
                       ProblemRules& problem);

}  // namespace hiptune
