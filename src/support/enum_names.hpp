// Reads an enumeration from its name.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "hiptune/names.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {

template <class Enum>
std::vector<std::string> names_of() {
  return {kNames<Enum>.begin(), kNames<Enum>.end()};
}

/// Ignores letter case. `kind` and `where` go into the error.
template <class Enum>
Enum from_name(std::string_view name, std::string_view kind, std::string_view where) {
  const std::string wanted = lower_case(trimmed(name));
  for (std::size_t i = 0; i < kNames<Enum>.size(); ++i) {
    if (kNames<Enum>[i] == wanted) return static_cast<Enum>(i);
  }
  throw InputError(fmt::format("{}: {}", where, unknown_name(kind, name, names_of<Enum>())));
}

}  // namespace hiptune
