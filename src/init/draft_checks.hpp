// Drafts a second size at which every configuration is checked.
#pragma once

#include "hiptune/draft.hpp"
#include "init/draft_sizes.hpp"

namespace hiptune {

/// Adds an `also_check` size that no block divides, where the kernel seems to allow one. The draft
/// must have its launch already.
void draft_ragged_check(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft);

}  // namespace hiptune
