#pragma once

#include "engine/fabric.hpp"
#include "engine/link.hpp"

namespace hiptune {

/// The whole life of a rank other than 0: it starts, feeds and ends workers as it is told.
/// Throws Interrupted where a signal came and rank 0 did not end the job.
void relay(Fabric& fabric, const LinkMaker& make_link = start_process);

}  // namespace hiptune
