// Reads and writes single preprocessor lines.
#pragma once

#include <optional>
#include <span>

#include "source/source.hpp"
#include "source/tokens.hpp"

namespace hiptune {

/// Returns what follows `#name` on the line, if it is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view name);

struct Include {
  std::string_view name;
  bool quoted;
};

/// Returns nothing for an include whose name comes from a macro.
std::optional<Include> include_on(std::string_view line);

/// Returns the line that makes a compiler's messages name the user's file and line.
std::string line_marker(std::size_t line, const Path& path);

/// Returns the number of a line, given that of the line before. A #line sets the next one's.
std::size_t number_after(std::string_view line, std::size_t previous);

/// Wraps an include so that the header sees none of these macros.
std::string shielded(std::string_view include_line, std::span<const std::string> macros);

/// Returns lines that blame this place for a missing header, and else have no effect.
std::string report_if_missing(std::string_view header, std::size_t line, const Path& path);

}  // namespace hiptune
