// A device's limits on a launch.
#pragma once

#include <optional>
#include <string>

#include "model/measurement.hpp"

namespace hiptune {

/// Returns why the device could not launch the candidate, if it could not. Before the compile, the
/// program is empty and only what the launches themselves ask for is known.
std::optional<std::string> over_limits(const Candidate& candidate, const Target& target);

}  // namespace hiptune
