#pragma once

#include <functional>
#include <vector>

namespace hiptune {

struct ProblemRules;

/// The whole of `hiptune`, or of the program for these built-in tuners, whose names are separated
/// by commas. Returns the exit code.
int run_program(int argc, char** argv, const char* tuners = nullptr);
/// The same for any problems. What their loading throws is reported like all else.
int run_program(int argc, char** argv, const std::function<std::vector<ProblemRules>()>& problems);

}  // namespace hiptune
