// Writes any bytes as C++.
#pragma once

#include <fmt/core.h>

#include <string>

namespace hiptune {

/// Octal escapes have a fixed length, so no later character can join one.
inline std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

/// Returns an initialiser for a std::string or a std::string_view, which may hold zero bytes.
inline std::string string_view_literal(std::string_view text) {
  return fmt::format("{{{}, {}}}", string_literal(text), text.size());
}

}  // namespace hiptune
