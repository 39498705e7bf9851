#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace hiptune {

inline constexpr int kResultsFormat = 1;
inline constexpr std::size_t kMaxResultsBytes = 512 * kMiB;

/// hiptune_<name>_<precision>.json
Path default_results_path(const std::string& name, const Precision& precision);

/// Replaces the file atomically. docs/results-file.md describes it.
void write_results(const Path& path, const Results& results);

/// Throws an InputError that names `origin`.
Results parse_results(std::string_view text, const std::string& origin);

inline Results read_results(const Path& path) {
  return parse_results(read_text(path, kMaxResultsBytes), path);
}

}  // namespace hiptune
