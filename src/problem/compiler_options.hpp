// From a problem's `compiler_options` to what one configuration's compile gets.
#pragma once

#include "problem/validated_problem.hpp"

namespace hiptune {

/// Splits a text such as "-DA=1 -DB=unsigned int -O3" into its options. A macro's value and a
/// folder's name may hold spaces, so those two end only where another option begins.
std::vector<std::string> split_options(const std::string& text);

struct MacroOption {
  std::string name;
  /// A whole #define or #undef line.
  std::string line;
  /// Set if the option had a `{NAME}` in it.
  bool is_computed = false;
};

struct CompilerOptions {
  std::vector<MacroOption> macros;
  /// These folders are absolute.
  std::vector<std::string> include_paths;
  std::vector<std::string> others;
};

/// Returns the options that apply in this scope, with the parameters' values in them.
CompilerOptions options_for(const ValidatedProblem& problem, const Scope& scope);

/// Returns a parameter's value as a kernel sees it.
std::string macro_text(const Value& value);

}  // namespace hiptune
