// A series of runs, as a sweep and `tune all` have.
#pragma once

#include "engine/search_run.hpp"

namespace hiptune {

/// A sweep of more shapes than this shares its time among them.
inline constexpr std::size_t kFewShapes = 8;

struct Job {
  std::shared_ptr<const ValidatedProblem> problem;
  Options options;
  std::string variant;
  /// Set if it is of the same series as the job before it, and so has a warm start.
  bool follows = false;
  std::optional<double> default_seconds;
  bool is_one_of_many = false;
  double weight = 1;
  /// The jobs of a series of many share this.
  std::shared_ptr<CodeHistory> history;
  /// The sizes and scalars that its file is named after.
  Assignment point;
};

/// Returns the name of the job's results file.
Path file_name_of(const Job& job);
/// Returns the job's problem with only one configuration in its space, which spares listing that.
Instance outline_of(const Job& job, const Target& target);

/// Returns those of the configurations that are in the job's space.
std::vector<Assignment> valid_for(const Job& job, const Target& target,
                                  std::vector<Assignment> configurations);

/// Returns the jobs of each series.
std::vector<std::span<const Job>> series_in(std::span<const Job> jobs);

/// Returns whether the run came to its end, and has a winner.
bool is_complete(const Results& results);

/// A failure or an interrupt is not thrown, but shows in the results.
Results run_job(const std::shared_ptr<SessionState>& session, const Job& job,
                SeriesContext context);

/// Returns what the job's output file holds, or nothing where that is missing or damaged.
std::optional<Results> stored_results(const Job& job);

/// Drops those of the sizes, scalars and parameter values that the problem does not have.
void keep_what_applies(const ValidatedProblem& problem, Options& options);
/// Throws InputError for a size, scalar or parameter value that no job has kept.
void require_all_used(const Options& given, const std::vector<Job>& jobs);
/// Throws InputError where two jobs would write the same file.
void require_distinct_files(const std::vector<Job>& jobs);

/// Goes on past a failure. `options` are those of the whole series, and their output is its folder,
/// where `progress_name` records what is finished. `afterwards` is the series' last step.
std::vector<Results> run_jobs(const std::shared_ptr<SessionState>& session,
                              const std::vector<Job>& jobs, const Options& options,
                              const SeriesOptions& series, const char* progress_name,
                              const std::function<void(std::vector<Results>&)>& afterwards = {});

}  // namespace hiptune
