// Finds a source's kernels, and follows its host code to where they are used.
#pragma once

#include <map>

#include "init/reader/translation_unit.hpp"

namespace hiptune::reader {

/// A place that names a kernel, or one instantiation of a kernel's template.
struct KernelUse {
  CXCursor function;
  Place place;
  /// The grid, the block and the shared bytes. Only a launch has them and `arguments`.
  std::vector<CXCursor> configuration;
  std::vector<CXCursor> arguments;
};

struct Survey {
  /// Functions and their templates, with those of the main file first.
  std::vector<CXCursor> kernels;
  std::vector<KernelUse> uses;
  /// Every function but the templates, by its qualified name.
  std::map<std::string, CursorSet> overloads;
  /// The variables that may not keep the value that they start with.
  CursorSet changed_variables;
  /// What the first call of a function passes for each of its parameters.
  CursorMap<CXCursor> passed;

  /// Returns a kernel's uses, with the launches first.
  std::vector<KernelUse> uses_of(CXCursor kernel) const;
};

Survey survey(const TranslationUnit& unit);

}  // namespace hiptune::reader
