#pragma once

#include "sweep/series.hpp"

namespace hiptune {

/// Times the kept configurations at sizes between those of the series, and writes the results to
/// `folder`. A lookup of the nearest size then follows the boundaries between them.
/// Throws Interrupted.
void time_sizes_between(const std::shared_ptr<SessionState>& session, std::span<const Job> series,
                        std::span<const Results> results, const std::vector<Assignment>& kept,
                        const Path& folder);

}  // namespace hiptune
