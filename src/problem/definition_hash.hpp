// Condenses a problem into what its verdicts depend on.
#pragma once

#include "problem/validated_problem.hpp"

namespace hiptune {

// Stored journals and records hold hashes of these texts, so they must not change.
std::string text_of(const std::vector<LaunchRule>& launches);
std::string text_of(const Argument& argument, ElementType real);
std::string text_of(const std::vector<CompilerOptionRule>& options);

std::string text_of_edits_and_other_calls(const ValidatedProblem& problem);

/// Returns Evidence::definition_hash. It leaves out the sizes and the constant scalars, which a
/// record holds itself, and the places of files.
std::string definition_hash_of(const ValidatedProblem& problem);

/// Returns Evidence::limits.
std::vector<std::int64_t> limits_in(const ValidatedProblem& problem);

}  // namespace hiptune
