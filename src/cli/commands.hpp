#pragma once

namespace hiptune {

/// The whole of `hiptune`, or with `tuner` of that tuner's own program. Returns the exit code.
int run_program(int argc, char** argv, const char* tuner = nullptr);

}  // namespace hiptune
