// A series of runs, as `tune all` and `sweep` have.
#pragma once

#include "cli/conclusion.hpp"
#include "cli/request.hpp"
#include "report/overview.hpp"

namespace hiptune {

struct Job {
  ProblemRules problem;
  RunOptions options;
  /// Whether it starts from the results of the job before.
  bool follows = false;
};

/// Each problem gets those of the sizes, scalars and parameter values that it has.
Choices choices_for(const ProblemRules& problem, Choices choices);
/// Throws InputError for one that none has.
void require_all_used(const Choices& given, const std::vector<Job>& jobs);

/// Goes on past a failure. After one, or an interrupt, the same command leaves out what was
/// finished.
std::pair<ExitCode, std::vector<OverviewRow>> run_jobs(const std::vector<Job>& jobs,
                                                       const Request& request, const Path& progress,
                                                       Console& console, Trace& trace);

}  // namespace hiptune
