// Drafts the parameters and the launch.
#pragma once

#include "hiptune/draft.hpp"
#include "init/draft_sizes.hpp"

namespace hiptune {

/// Returns how many sides of its block and grid the kernel reads, which is at least 1.
std::size_t dimensions_of(const KernelBody& body);

/// Adds the parameters, their constraints and a launch, with notes on what was guessed.
void draft_launch(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft);

}  // namespace hiptune
