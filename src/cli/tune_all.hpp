#pragma once

#include "cli/conclusion.hpp"
#include "cli/request.hpp"

namespace hiptune {

/// Every built-in tuner in every chosen precision that it offers. Goes on past a failure, and
/// after an interrupt the same command leaves out those that were finished.
ExitCode tune_all(const Request& request, Console& console, Trace& trace);

}  // namespace hiptune
