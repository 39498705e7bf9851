// hiptune's own problem file, in both directions. docs/problem-file.md describes it.
#pragma once

#include "expression/json_place.hpp"
#include "hiptune/problem_definition.hpp"

namespace hiptune {

inline constexpr int kProblemFormat = 1;

/// Sets the members for which the object has keys, and a null key resets its member. Throws
/// InputError for a fault of form. What the values mean is checked by validate().
void read_problem_keys(const JsonPlace& file, ProblemDefinition& problem);

/// Returns the object that a problem file would hold.
Json problem_json(const ProblemDefinition& problem);

/// Writes one key or argument per line, as a person would.
std::string problem_file_text(const Json& problem);

}  // namespace hiptune
