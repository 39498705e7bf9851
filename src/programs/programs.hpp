#pragma once

namespace hiptune {

/// The program for these built-in tuners, whose names are separated by commas, or for none
/// `hiptune` itself. Returns the exit code.
int run_built_in(int argc, char** argv, const char* tuners);

}  // namespace hiptune
