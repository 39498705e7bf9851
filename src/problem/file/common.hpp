// What our own problem files and T1's have in common.
#pragma once

#include "problem/json_place.hpp"
#include "problem/problem.hpp"

namespace hiptune {

inline constexpr std::size_t kMaxParameters = 64;

/// It becomes part of the results file's name.
inline std::string problem_name(const std::string& name, const JsonPlace& place) {
  if (name.empty() || name != one_line(name) || name.find('/') != std::string::npos)
    place.fail("the name must be one line, with no '/'");
  return name;
}

/// Reads a problem's kernel files, which needs its parameters and its include paths.
class SourceReader {
 public:
  SourceReader(Path folder, Storage storage) : folder_(std::move(folder)), storage_(storage) {}

  void add_include_path(const std::string& path) {
    options_.include_paths.push_back(folder_ / path);
  }

  /// Includes are spliced in before any compiler runs, so -I never reaches one.
  void add_option(OptionRule option, ProblemRules& problem) {
    option.text = one_line(option.text);
    if (option.text.starts_with("-I"))
      return add_include_path(std::string(trimmed(option.text.substr(2))));
    problem.compiler_options.push_back(std::move(option));
  }

  Source read(const JsonPlace& place, const ProblemRules& problem) const {
    SourceOptions options = options_;
    for (const ParameterRule& rule : problem.parameters) options.parameters.push_back(rule.name);
    const Path path = folder_ / place.text();
    try {
      return load_source(path, storage_, options);
    } catch (const InputError& error) {
      place.fail(error.what());
    }
  }

 private:
  Path folder_;
  Storage storage_;
  SourceOptions options_;
};

}  // namespace hiptune
