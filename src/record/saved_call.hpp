// Turns a saved launch into the arguments and the launch of a problem.
#pragma once

#include "record/launch_log.hpp"
#include "record/program_text.hpp"

namespace hiptune::record {

std::vector<Tokens> parameters_of(const SourceFunction& function);

/// What the launch changed is an inout, and the rest are inputs. Throws Error where it cannot be
/// described.
OtherCall call_of(const SavedLaunch& launch, const ProgramText& text, const SourceFunction& kernel);

}  // namespace hiptune::record
