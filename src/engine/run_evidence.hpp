// Says what the verdicts of a search or a check hold for.
#pragma once

#include "problem/instance.hpp"
#include "support/file_hashes.hpp"

namespace hiptune {

/// Returns all that follows from the problem alone. Its judge is the reference, if there is one.
Evidence evidence_of(const ValidatedProblem& problem);

/// Returns Evidence::included_files. The paths are left out, so that a folder can move.
std::vector<std::string> hashes_of(const FileHashes& files);

}  // namespace hiptune
