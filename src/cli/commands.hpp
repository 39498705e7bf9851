#pragma once

#include "cli/request.hpp"

namespace hiptune {

/// The whole of a program. What `repertoire` throws is reported like all else. Returns the exit
/// code.
int run_program(int argc, char** argv, const std::function<Repertoire()>& repertoire);

}  // namespace hiptune
