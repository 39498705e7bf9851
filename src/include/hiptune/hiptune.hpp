// All of hiptune's interface, and the shortest ways to use it. docs/library.md has examples.
#pragma once

#include "hiptune/application_device.hpp"
#include "hiptune/database.hpp"
#include "hiptune/launcher.hpp"
#include "hiptune/optimize.hpp"
#include "hiptune/option_table.hpp"
#include "hiptune/programs.hpp"
#include "hiptune/report.hpp"
#include "hiptune/session.hpp"
#include "hiptune/standalone.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// Each of these is a whole tuner program, with the flags, the output and the exit codes of
/// `hiptune tune`.
HIPTUNE_EXPORT int run(const Problem& problem, int argc, char** argv);
HIPTUNE_EXPORT int run(const Tuner& tuner, int argc, char** argv);
/// Takes a problem file or the name of a built-in tuner.
HIPTUNE_EXPORT int run(const std::string& name_or_path, int argc, char** argv);

}  // namespace hiptune
