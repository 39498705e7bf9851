#pragma once

#include "cli/conclusion.hpp"
#include "cli/request.hpp"

namespace hiptune {

/// Each problem, in each precision and variant, at each size of the ranges.
ExitCode sweep(const Request& request, Console& console, Trace& trace);

}  // namespace hiptune
