#pragma once

#include "cli/conclusion.hpp"
#include "cli/request.hpp"

namespace hiptune {

ExitCode run_database_command(const Request& request, Console& console);

}  // namespace hiptune
