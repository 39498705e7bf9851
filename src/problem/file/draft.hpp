#pragma once

#include "support/files.hpp"
#include "support/json.hpp"

namespace hiptune {

/// A first problem file for a kernel, guessed from its signature and its macros.
/// Without `kernel` it is for the first. Throws InputError.
Json draft_problem(const Path& source, const std::string& kernel, const Path& problem_folder);

}  // namespace hiptune
