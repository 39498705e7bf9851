// The arguments of a T1 file's kernel.
#pragma once

#include "expression/definitions.hpp"
#include "expression/json_place.hpp"
#include "hiptune/problem_definition.hpp"

namespace hiptune {

/// Adds a T1 kernel's Arguments and ReferenceArguments to a problem that has its one launch.
void read_t1_arguments(const JsonPlace& kernel, const Definitions& definitions,
                       ProblemDefinition& problem);

}  // namespace hiptune
