#include "cli/tune_all.hpp"

#include "cli/jobs.hpp"
#include "results/results_file.hpp"

namespace hiptune {
namespace {

std::vector<Job> jobs_of(const Request& request, const Path& folder) {
  if (!request.warm_starts.empty())
    throw InputError("--warm-start is for one problem, not for all");
  std::vector<ProblemRules> problems;
  for (const std::string& name : built_in_tuners()) problems.push_back(load_problem(name));
  std::stable_partition(problems.begin(), problems.end(),
                        [](const ProblemRules& problem) { return problem.inherits.empty(); });
  std::vector<Job> jobs;
  for (const Precision& precision :
       request.precisions.empty() ? std::vector{find_precision("32", {})} : request.precisions) {
    for (const ProblemRules& problem : problems) {
      if (std::ranges::count(problem.precisions, precision) == 0) continue;
      RunOptions& options = jobs.emplace_back(Job{problem, request.options}).options;
      options.choices = choices_for(problem, options.choices);
      options.choices.precision = precision;
      options.output = folder / default_results_path(problem.name, precision);
    }
  }
  require_all_used(request.options.choices, jobs);
  return jobs;
}

}  // namespace

ExitCode tune_all(const Request& request, Console& console, Trace& trace) {
  const Path folder = request.options.output.value_or("");
  const std::vector<Job> jobs = jobs_of(request, folder);
  const auto [code, rows] =
      run_jobs(jobs, request, folder / "hiptune_all.progress", console, trace);
  print_overview(rows, console);
  return code;
}

}  // namespace hiptune
