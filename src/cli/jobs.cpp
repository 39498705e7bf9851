#include "cli/jobs.hpp"

#include "engine/checklist.hpp"
#include "engine/interrupt.hpp"
#include "engine/tune.hpp"

namespace hiptune {
namespace {

template <class Items, class Name>
void keep_known(Assignment& chosen, const Items& items, Name name) {
  std::erase_if(
      chosen, [&](const auto& entry) { return std::ranges::count(items, entry.first, name) == 0; });
}

}  // namespace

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

std::pair<ExitCode, std::vector<OverviewRow>> run_jobs(const std::vector<Job>& jobs,
                                                       const Request& request, const Path& progress,
                                                       Console& console, Trace& trace) {
  const Target target = present_target(request.options.device);
  // A failure shows in the checklist's own test of the folder.
  std::error_code ignored;
  std::filesystem::create_directories(progress.parent_path(), ignored);
  Checklist checklist(progress, target.name + " " + request.command_line, request.options.fresh);

  std::vector<OverviewRow> rows;
  ExitCode code = kDone;
  std::vector<Path> last;
  for (const auto& [problem, options, follows] : jobs) {
    if (!follows) last.clear();
    const std::string file = options.output->filename();
    if (const std::optional<OverviewRow> row = checklist.find(file);
        row && std::filesystem::exists(*options.output)) {
      console.note(fmt::format("Resuming: {} is finished; --fresh starts anew", file));
      rows.push_back(*row);
      last.push_back(*options.output);
      continue;
    }
    try {
      Table table(console);
      RunOptions own_options = options;
      own_options.earlier_sizes = last;
      const Results results = tune(problem, own_options, table, trace);
      const ExitCode own = conclude(results, table, console);
      code = std::max(code, own);
      rows.push_back(overview_row(results));
      if (own == kDone) {
        checklist.tick(file, rows.back());
        last.push_back(*options.output);
      }
    } catch (const Interrupted&) {
      code = kInterrupted;
    } catch (const Error& error) {
      code = kFailed;
      console.note(fmt::format("{} failed: {}", problem.name, error.what()));
      rows.push_back(overview_row(problem.name,
                                  options.choices.precision.value_or(choose_precision(problem, {})),
                                  error.what()));
    }
    console.line("");
    if (code == kInterrupted) break;
  }
  if (code == kDone) checklist.remove();
  return {code, rows};
}

}  // namespace hiptune
