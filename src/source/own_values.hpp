// Finds the values that a source gives its parameters itself, and takes them out or replaces them.
#pragma once

#include <span>

#include "source/source.hpp"

namespace hiptune {

/// Adds the text of each value that a file gives one of the parameters.
void add_own_values(std::string_view content, std::span<const std::string> parameters,
                    OwnValues& values);

/// Empties the lines on which a file gives one of the parameters a value of its own, and lets 0 in
/// `#pragma unroll` mean the compiler's own choice. Lines keep their numbers.
std::string without_own_values(std::string_view content, const Path& path,
                               const SourceOptions& options);

struct MacroText {
  std::string name;
  /// What follows the name in a #define. Without it, the source's own value is only removed.
  std::optional<std::string> text;
  /// Adds a #define if the source has no value that always applies.
  bool is_needed = true;
};

/// All else stays as it is, and so does what is local to a function that these kernels never
/// reach. New definitions, and then `more_lines`, follow the source's first system headers.
std::string with_values(std::string_view source, std::span<const MacroText> values,
                        const std::string& more_lines, std::span<const std::string> kernels);

}  // namespace hiptune
