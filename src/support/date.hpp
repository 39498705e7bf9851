#pragma once

#include <fmt/chrono.h>

namespace hiptune {

/// In UTC, as ISO 8601, whose order as text is that of time.
inline std::string present_date() {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
}

}  // namespace hiptune
