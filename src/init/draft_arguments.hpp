// Drafts an argument for each of a kernel's parameters and __constant__ variables.
#pragma once

#include "hiptune/draft.hpp"
#include "init/draft_sizes.hpp"

namespace hiptune {

/// The draft must have its launch already, which may have to list the arguments.
void draft_arguments(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft);

}  // namespace hiptune
