// Translates a launch in the host code into a problem file's expressions.
#pragma once

#include "init/reader/survey.hpp"

namespace hiptune::reader {

/// Fills in the launch of `facts`, and the values that it passes to the parameters. Its parameters
/// and settings must be there already.
void read_launch(const KernelUse& launch, const Survey& survey, KernelFacts& facts);

}  // namespace hiptune::reader
