// The input and the result of Problem::draft, which does what `hiptune init` does.
#pragma once

#include "hiptune/problem_definition.hpp"

namespace HIPTUNE_EXPORT hiptune {

struct DraftRequest {
  std::filesystem::path source;
  /// The kernel's name, with any template arguments. The default is the source's first kernel.
  std::string kernel = {};
  /// The draft's paths suit a problem file at this place. By default that is the source's name with
  /// .json, in the working folder.
  std::filesystem::path file = {};
  std::vector<std::filesystem::path> include_paths = {};
  /// Each is NAME or NAME=VALUE, as after -D.
  std::vector<std::string> macros = {};
  /// A compile_commands.json with the source's further flags.
  std::filesystem::path compile_commands = {};
};

struct Draft {
  ProblemDefinition definition;
  /// These sentences say what was guessed, and what was taken from the source.
  std::vector<std::string> notes;
};

}  // namespace hiptune
