#pragma once

#include "problem/file/vocabulary.hpp"
#include "problem/problem.hpp"

namespace hiptune {

/// Reads the next item of a problem file's `arguments`. Data files lie relative to `folder`.
Argument read_argument(const JsonPlace& place, const ProblemRules& problem, const Vocabulary& words,
                       const Path& folder);

}  // namespace hiptune
