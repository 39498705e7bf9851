// All of hiptune's interface, and the shortest ways to use it. docs/library.md has examples.
#pragma once

#include "hiptune/application_device.hpp"
#include "hiptune/database.hpp"
#include "hiptune/launcher.hpp"
#include "hiptune/programs.hpp"
#include "hiptune/report.hpp"
#include "hiptune/session.hpp"
#include "hiptune/standalone.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// Does what `hiptune tune` does, in a session of its own: it takes Options::flags, prints the
/// table, and always writes a results file. Throws InputError or Error.
HIPTUNE_EXPORT Tuned tune(const Problem& problem, const Options& options = {});

/// Each of these is a whole tuner program, with the flags, the output and the exit codes of
/// `hiptune tune`.
HIPTUNE_EXPORT int run(const Problem& problem, int argc, char** argv);
HIPTUNE_EXPORT int run(const Tuner& tuner, int argc, char** argv);
/// This one takes a problem file or the name of a built-in tuner.
HIPTUNE_EXPORT int run(const std::string& name_or_path, int argc, char** argv);

}  // namespace hiptune
