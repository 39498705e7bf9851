// Writes chosen values into a source, in the places where it has values of its own.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace hiptune {

struct MacroText {
  std::string name;
  /// This follows the name in a #define. Without it, the source's own value is only removed.
  std::optional<std::string> text;
  /// Whether the source needs a #define where it has no value that always applies.
  bool is_needed = true;
};

/// All else stays as it is, and so does what is local to a function that these kernels never
/// reach. New definitions, and then `more_lines`, follow the system headers with
/// which the source begins.
std::string with_values(const std::string& source, std::span<const MacroText> values,
                        const std::string& more_lines, std::span<const std::string> kernels);

}  // namespace hiptune
