#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace hiptune {

inline constexpr std::size_t kMaxResultsBytes = 512 * kMiB;

/// hiptune_<name>_<precision>.json
Path default_results_path(const std::string& name, const Precision& precision);

/// Replaces the file atomically. docs/results-file.md describes it.
void write_results(const Path& path, const Results& results);

/// The winner in a results file, if it has one and that was found on this kind of device.
std::optional<Assignment> read_winner(const Path& path, const Target& target);

/// The trials of a results file's text. Throws an InputError that names `origin`.
std::vector<Trial> parse_trials(std::string_view text, const std::string& origin);

}  // namespace hiptune
