// The further runs of a sweep that is to keep only a few configurations.
#pragma once

#include "sweep/series.hpp"

namespace hiptune {

/// Times the likely members of each series' portfolio on the shapes that have not tried them, and
/// adds those rows to `all`, which has the results of `jobs`. With an output folder, it then checks
/// the portfolio in full on each shape, and writes those runs to the folder `kept` within it.
void run_for_portfolios(const std::shared_ptr<SessionState>& session, const std::vector<Job>& jobs,
                        std::size_t count, std::vector<Results>& all);

}  // namespace hiptune
