// Asks a real preprocessor which files a source includes.
#pragma once

#include "model/program.hpp"

namespace hiptune {

/// Hashes the files in the Makefile rule that a compiler's -M options write, but for `source`.
FileHashes hash_prerequisites(std::string_view rule, const Path& source);

/// Finds the includes for a compiler that does not report them: the host's compiler preprocesses
/// the request in their place. Returns nothing where that fails.
std::optional<FileHashes> find_included_files(const CompileRequest& request);

}  // namespace hiptune
