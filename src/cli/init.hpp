#pragma once

#include "cli/request.hpp"
#include "report/console.hpp"

namespace hiptune {

/// Writes a first problem file for a kernel, and says what to look over.
void write_draft(const Request& request, Console& console);

}  // namespace hiptune
