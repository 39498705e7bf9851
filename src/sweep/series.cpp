#include "sweep/series.hpp"

#include <algorithm>

#include "engine/metrics.hpp"
#include "engine/option_checks.hpp"
#include "results/results_file.hpp"
#include "support/file_kinds.hpp"
#include "sweep/overlapped_series.hpp"
#include "sweep/progress_file.hpp"

namespace hiptune {
namespace {

template <class Items, class Name>
void keep_known(Assignment& chosen, const Items& items, Name name) {
  std::erase_if(
      chosen, [&](const auto& entry) { return std::ranges::count(items, entry.first, name) == 0; });
}

std::vector<Results> run_in_turn(const std::shared_ptr<SessionState>& session,
                                 std::span<const Job> series, const JobRunner& run) {
  std::vector<Results> all;
  // The results must not move, since `earlier_sizes` points to them.
  all.reserve(series.size());
  std::vector<const Results*> earlier_sizes;
  for (const Job& job : series) {
    all.push_back(run(session, job, {.earlier_sizes = earlier_sizes}));
    if (is_complete(all.back())) earlier_sizes.push_back(&all.back());
    if (all.back().stop_reason == StopReason::interrupted) break;
  }
  return all;
}

}  // namespace

Instance outline_of(const Job& job, const Target& target) {
  Options options = job.options;
  options.configurations = {std::vector<std::size_t>(job.problem->parameters.size())};
  return {*job.problem, options, target};
}

std::vector<Assignment> valid_for(const Job& job, const Target& target,
                                  std::vector<Assignment> configurations) {
  const Instance instance = outline_of(job, target);
  const auto is_listed = [](const Assignment::value_type& own, const Parameter& parameter) {
    return std::ranges::count(parameter.values, own.second) > 0;
  };
  std::erase_if(configurations, [&](const Assignment& parameters) {
    return !std::ranges::equal(parameters, instance.space().parameters(), is_listed) ||
           !instance.allows(parameters);
  });
  return configurations;
}

std::vector<std::span<const Job>> series_in(std::span<const Job> jobs) {
  std::vector<std::span<const Job>> all;
  for (std::size_t first = 0, end = 0; first < jobs.size(); first = end) {
    for (end = first + 1; end < jobs.size() && jobs[end].follows;) ++end;
    all.push_back(jobs.subspan(first, end - first));
  }
  return all;
}

bool is_complete(const Results& results) {
  return results.stop_reason != StopReason::interrupted && results.failure.empty() &&
         results.best();
}

Results run_job(const std::shared_ptr<SessionState>& session, const Job& job,
                SeriesContext context) {
  Results unfinished{
      .run = {.name = job.problem->name,
              .precision = job.options.precision.value_or(choose_precision(*job.problem, {})),
              .sizes = job.options.sizes,
              .variant = job.variant},
      .file = job.options.output};
  context.variant = job.variant;
  context.default_seconds = job.default_seconds;
  context.is_one_of_many = job.is_one_of_many;
  context.weight = job.weight;
  context.history = job.history;
  try {
    return start_tuning(session, *job.problem, job.options, std::move(context))->finish();
  } catch (const Interrupted&) {
    unfinished.stop_reason = StopReason::interrupted;
  } catch (const Error& error) {
    unfinished.stop_reason = StopReason::failed;
    unfinished.failure = error.what();
    ObserverList(job.options.observers)
        .on_note(fmt::format("{} failed: {}", job.problem->name, error.what()));
  }
  return unfinished;
}

std::optional<Results> stored_results(const Job& job) {
  try {
    return read_results(*job.options.output);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void keep_what_applies(const ValidatedProblem& problem, Options& options) {
  keep_known(options.sizes, problem.sizes, &Assignment::value_type::first);
  keep_known(options.scalars, problem.arguments, &Argument::name);
  keep_known(options.parameter_values, problem.parameters, &ParameterRule::name);
}

void require_all_used(const Options& given, const std::vector<Job>& jobs) {
  for (const auto member : {&Options::sizes, &Options::scalars, &Options::parameter_values}) {
    for (const auto& entry : given.*member) {
      const auto has_it = [&](const Job& job) {
        return std::ranges::count(job.options.*member, entry) > 0;
      };
      if (std::ranges::none_of(jobs, has_it))
        throw InputError(fmt::format("no tuner has a size, scalar or parameter '{}'", entry.first));
    }
  }
}

std::vector<Results> run_jobs(const std::shared_ptr<SessionState>& session,
                              const std::vector<Job>& jobs, const Options& options,
                              const SeriesOptions& series, const char* progress_name,
                              const std::function<void(std::vector<Results>&)>& afterwards) {
  check_options(options);
  for (const Job& job : jobs) check_objectives(with_objectives_of(*job.problem, options));
  const Target& target = session->devices(options.stop).target;
  std::optional<ProgressFile> progress;
  if (options.output) {
    // A failure shows when the first file in the folder is tested.
    std::error_code ignored;
    std::filesystem::create_directories(*options.output, ignored);
    if (!series.identity.empty())
      progress.emplace(*options.output / progress_name, target.name + " " + series.identity,
                       options.fresh);
  }

  // A file that is in the way should not come to light hours into the series.
  for (const Job& job : jobs) {
    if (job.options.output) require_kind(*job.options.output, FileKind::results);
  }

  std::vector<Results> all;
  std::mutex progress_mutex;
  const JobRunner run = [&](const std::shared_ptr<SessionState>& own_session, const Job& job,
                            SeriesContext context) {
    const std::string file = job.options.output.value_or("").filename();
    context.finished = all;
    if (const std::scoped_lock lock(progress_mutex); progress && progress->is_finished(file))
      context.stored = stored_results(job);
    Results results = run_job(own_session, job, std::move(context));
    const std::scoped_lock lock(progress_mutex);
    if (progress && is_complete(results)) progress->mark_finished(file);
    return results;
  };
  for (const std::span<const Job> one : series_in(jobs)) {
    std::ranges::move(can_overlap(*session, one) ? run_overlapped(session, one, run)
                                                 : run_in_turn(session, one, run),
                      std::back_inserter(all));
    if (all.back().stop_reason == StopReason::interrupted) return all;
  }
  if (afterwards) afterwards(all);
  if (progress && std::ranges::all_of(all, is_complete)) progress->remove();
  return all;
}

std::vector<Results> Session::tune_each(const std::vector<Problem>& problems,
                                        const Options& options, const SeriesOptions& series) {
  if (!options.warm_start.empty())
    throw option_error("Options::warm_start", "it is for one problem, not for all");
  std::vector<std::shared_ptr<const ValidatedProblem>> validated;
  validated.reserve(problems.size());
  for (const Problem& problem : problems)
    validated.push_back(std::make_shared<const ValidatedProblem>(validate(problem.definition())));
  // Problems that inherit winners must come after the problems that find them.
  std::ranges::stable_partition(validated,
                                [](const auto& problem) { return problem->inherits.empty(); });
  const Precision single = find_precision("32");
  std::vector<Job> jobs;
  for (const Precision& precision : series.precisions.empty()
                                        ? std::vector{options.precision.value_or(single)}
                                        : series.precisions) {
    for (const auto& problem : validated) {
      const bool offered = problem->precisions.empty()
                               ? precision == single
                               : std::ranges::count(problem->precisions, precision) > 0;
      if (!offered) continue;
      Options& own = jobs.emplace_back(Job{.problem = problem, .options = options}).options;
      keep_what_applies(*problem, own);
      own.precision = precision;
      if (own.output) *own.output /= results_file_name(problem->name, precision);
    }
  }
  require_all_used(options, jobs);
  require_distinct_files(jobs);
  return run_jobs(state_, jobs, options, series, "hiptune_all.progress");
}

void require_distinct_files(const std::vector<Job>& jobs) {
  std::set<Path> files;
  for (const Job& job : jobs) {
    if (job.options.output && !files.insert(*job.options.output).second)
      throw InputError(fmt::format("two runs would write {}; give each problem a name of its own",
                                   job.options.output->string()));
  }
}

}  // namespace hiptune
