#pragma once

#include "cli/request.hpp"

namespace hiptune {

void write_report(const Request& request);

}  // namespace hiptune
