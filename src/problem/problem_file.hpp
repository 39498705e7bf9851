#pragma once

#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace hiptune {

std::vector<std::string> built_in_tuners();

struct ProblemText {
  std::string json;
  /// The files that it names lie relative to this one.
  Path path;
  Storage storage = Storage::disk;
};

/// A T1 file's space can be had even where its kernel cannot.
enum class Reading { whole, space };

// These throw InputError.
/// A built-in tuner by its name, or else a file.
ProblemText find_problem(const std::string& name_or_path);
/// Takes our own format, and T1.
ProblemRules read_problem(const ProblemText& text, const HostCode& host = {},
                          Reading reading = Reading::whole);

inline ProblemRules load_problem(const std::string& name_or_path,
                                 Reading reading = Reading::whole) {
  return read_problem(find_problem(name_or_path), {}, reading);
}

}  // namespace hiptune
