// How numbers appear to people.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace hiptune {

/// At least four significant digits, and never an exponent.
inline std::string significant(double number) {
  const int magnitude = number > 0 ? static_cast<int>(std::floor(std::log10(number))) : 0;
  return fmt::format("{:.{}f}", number, std::max(3 - magnitude, 1));
}

inline std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace hiptune
