// Searches several sizes of one series at once, so that the cores compile for some while the GPU
// measures for another.
#pragma once

#include "sweep/series.hpp"

namespace hiptune {

/// Runs one job. Several threads may call it, each with a session of its own.
using JobRunner =
    std::function<Results(const std::shared_ptr<SessionState>&, const Job&, SeriesContext)>;

bool can_overlap(SessionState& session, std::span<const Job> series);

/// Returns the results in the jobs' order, up to the first that was interrupted. The observers hear
/// of one job after the other, on the caller's thread.
std::vector<Results> run_overlapped(const std::shared_ptr<SessionState>& session,
                                    std::span<const Job> series, const JobRunner& run);

}  // namespace hiptune
