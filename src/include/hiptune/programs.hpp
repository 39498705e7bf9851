// The entry point of the programs that come with hiptune.
#pragma once

#include "hiptune/export.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// Runs the program `hiptune` where `tuners` is empty. Otherwise it runs the program of these
/// built-in tuners, whose names are separated by commas.
HIPTUNE_EXPORT int run_built_in(int argc, char** argv, const char* tuners);

}  // namespace hiptune
