// What the two halves of the results file share. hiptune/results.hpp reads and writes the file.
#pragma once

#include "hiptune/results.hpp"
#include "support/files.hpp"

namespace hiptune {

inline constexpr int kResultsFormat = 1;
inline constexpr std::size_t kMaxResultsBytes = 512 * kMiB;

/// Returns hiptune_<name>_<precision>.json.
Path results_file_name(const std::string& name, const Precision& precision);

/// Throws an InputError that names `origin`.
Results parse_results(std::string_view text, const std::string& origin);

/// Unlike write_results(), it replaces a file of any kind.
void overwrite_with_results(const Path& path, const Results& results);

}  // namespace hiptune
