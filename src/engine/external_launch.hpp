#pragma once

#include "model/measurement.hpp"

namespace hiptune {

/// Completes the launch of a candidate that an ExternalCompiler has compiled. Any other is whole.
void complete_external_launch(Candidate& candidate);

}  // namespace hiptune
