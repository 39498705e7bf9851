// What a draft takes from the source's text: the knobs of its code, and what a user should know.
#pragma once

#include "hiptune/draft.hpp"
#include "problem/compile_commands.hpp"

namespace hiptune {

void draft_knobs(const DraftRequest& request, const BuildFlags& flags, Draft& draft);

}  // namespace hiptune
