#pragma once

#include <vector>

#include "engine/scheduler.hpp"

namespace hiptune {

inline constexpr std::size_t kMostFinalists = 8;

/// Checks and times the leaders again, side by side and with the compilers idle. One that fails now
/// is overruled, and the next in line takes its place. With `compare`, the vendor's library runs
/// beside them.
FinalRound run_final_round(Pipeline& pipeline, Ledger& ledger, Leaders leaders, bool compare);

}  // namespace hiptune
