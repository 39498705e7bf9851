// Makes a problem's edits for one configuration.
#pragma once

#include "problem/validated_problem.hpp"
#include "problem/vocabulary.hpp"

namespace hiptune {

/// Gives the edits their full paths, and notes the parameters that they read.
void validate_edits(ValidatedProblem& problem, const Vocabulary& words);

/// Returns the edits that apply, with the values in their texts.
std::vector<SourceEdit> edits_for(const ValidatedProblem& problem, const Scope& scope);

/// Returns each changed file by its canonical path. Line ends and a byte order mark stay as they
/// are. Throws InputError where a file no longer has an edit's old text.
std::map<Path, std::string> edited_files(const std::vector<SourceEdit>& edits);

}  // namespace hiptune
