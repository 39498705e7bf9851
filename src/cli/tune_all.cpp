#include "cli/tune_all.hpp"

#include "engine/checklist.hpp"
#include "engine/interrupt.hpp"
#include "engine/tune.hpp"
#include "problem/problem_file.hpp"
#include "report/overview.hpp"
#include "results/results_file.hpp"

namespace hiptune {
namespace {

struct Job {
  ProblemRules problem;
  RunOptions options;
};

template <class Items, class Name>
void keep_known(Assignment& chosen, const Items& items, Name name) {
  std::erase_if(
      chosen, [&](const auto& entry) { return std::ranges::count(items, entry.first, name) == 0; });
}

/// Each tuner gets those of the sizes, scalars and parameter values that it has.
Choices choices_for(const ProblemRules& problem, Choices choices) {
  keep_known(choices.sizes, problem.sizes, &Assignment::value_type::first);
  keep_known(choices.scalars, problem.arguments, &Argument::name);
  keep_known(choices.parameter_values, problem.parameters, &ParameterRule::name);
  return choices;
}

void require_all_used(const Choices& given, const std::vector<Job>& jobs) {
  for (const auto member : {&Choices::sizes, &Choices::scalars, &Choices::parameter_values}) {
    for (const auto& entry : given.*member) {
      if (std::ranges::none_of(jobs, [&](const Job& job) {
            return std::ranges::count(job.options.choices.*member, entry) > 0;
          })) {
        throw InputError("no tuner has a size, scalar or parameter '{}'", entry.first);
      }
    }
  }
}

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
  const Target target = present_target(request.options.device);
  // A failure shows in the checklist's own test of the folder.
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  Checklist checklist(folder / "hiptune_all.progress", target.name + " " + request.command_line,
                      request.options.fresh);

  std::vector<OverviewRow> rows;
  ExitCode code = kDone;
  for (const auto& [problem, options] : jobs) {
    const std::string file = options.output->filename();
    if (const std::optional<OverviewRow> row = checklist.find(file);
        row && std::filesystem::exists(*options.output)) {
      console.note(fmt::format("Resuming: {} is finished; --fresh starts anew", file));
      rows.push_back(*row);
      continue;
    }
    try {
      Table table(console);
      const Results results = tune(problem, options, table, trace);
      const ExitCode own = conclude(results, table, console);
      code = std::max(code, own);
      rows.push_back(overview_row(results));
      if (own == kDone) checklist.tick(file, rows.back());
    } catch (const Interrupted&) {
      code = kInterrupted;
    } catch (const Error& error) {
      code = kFailed;
      console.note(fmt::format("{} failed: {}", problem.name, error.what()));
      rows.push_back(overview_row(problem.name, *options.choices.precision, error.what()));
    }
    console.line("");
    if (code == kInterrupted) break;
  }
  print_overview(rows, console);
  if (code == kDone) checklist.remove();
  return code;
}

}  // namespace hiptune
