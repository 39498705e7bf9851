// Reads how a user's own build compiles a file, from its compile_commands.json.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace hiptune {

/// The flags that bear on device code. All paths are absolute.
struct BuildFlags {
  std::vector<std::string> options;
  std::vector<Path> include_paths;
  std::vector<Path> system_include_paths;
  std::vector<Path> forced_includes;
};

/// Returns the flags of each source, or of `only` that one, by its canonical path.
std::map<Path, BuildFlags> read_build(const Path& compile_commands,
                                      const std::optional<Path>& only = {});

/// Throws InputError where the file is malformed, or has no command for this source.
BuildFlags read_build_flags(const Path& compile_commands, const Path& source);

}  // namespace hiptune
