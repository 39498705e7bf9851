#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hiptune {

/// How files and flags spell an enumeration. Specialise it with one name a value, in order.
template <class Enum>
inline constexpr std::array<std::string_view, 0> kNames{};

template <class Enum>
std::string_view name_of(Enum value) {
  return kNames<Enum>.at(static_cast<std::size_t>(value));
}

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
  throw InputError("{}: {}", where, unknown_name(kind, name, names_of<Enum>()));
}

}  // namespace hiptune
