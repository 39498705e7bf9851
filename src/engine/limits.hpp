#pragma once

#include <optional>
#include <string>

#include "measure/measurement.hpp"

namespace hiptune {

/// Why the device could not launch the candidate, if it could not. Before the compile, the
/// program is empty and only what the launches themselves ask for is known.
std::optional<std::string> over_limits(const Candidate& candidate, const Target& target);

}  // namespace hiptune
