// Turns a sweep into jobs: each problem, in each precision and variant, at each size.
#include <algorithm>

#include "engine/observer_list.hpp"
#include "hiptune/option_table.hpp"
#include "sweep/portfolio_runs.hpp"
#include "sweep/sweep_points.hpp"

namespace hiptune {
namespace {

/// In a random search, the sizes after the first share this many seconds, but each gets at least
/// kLeastSeconds.
constexpr double kLaterSeconds = 40;
constexpr double kLeastSeconds = 4;
constexpr std::size_t kMostVariants = 64;
constexpr double kMostFixed = 64;

std::vector<Assignment> variants_of(const ValidatedProblem& problem, const Assignment& lists) {
  std::vector<Assignment> variants(1);
  for (const auto& list : lists) {
    const Value::List& values = values_in(list, option_name("SweepOptions::variants"));
    if (std::ranges::count(problem.parameters, list.first, &ParameterRule::name) == 0) continue;
    if (variants.size() * values.size() > kMostVariants)
      throw option_error("SweepOptions::variants", "there are at most {} variants", kMostVariants);
    for (const Assignment& before : std::exchange(variants, {})) {
      for (const Value& value : values)
        variants.emplace_back(before).emplace_back(list.first, value);
    }
  }
  return variants;
}

std::string fit_for_file_name(std::string text) {
  std::erase(text, '=');
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  return text;
}

/// Describes what the job has that the other run did not.
std::string differences_from(const RunInfo& other, const Job& job, const Target& target) {
  const Instance instance(*job.problem, job.options, target);
  Assignment own;
  for (const auto& [mine, theirs] :
       {std::pair(instance.sizes(), other.sizes),
        std::pair(instance.constant_scalars(), other.constant_scalars)}) {
    for (const auto& entry : mine) {
      const auto same = std::ranges::find(theirs, entry.first, &Assignment::value_type::first);
      if (same != theirs.end() && same->second != entry.second) own.push_back(entry);
    }
  }
  std::string text = own.empty() ? "" : ' ' + describe(own);
  if (other.target.name != target.name) text += ' ' + target.name;
  if (other.target.name == target.name && other.target.compute_units != target.compute_units)
    text += fmt::format(" {}CU", target.compute_units);
  return text;
}

/// Where the folder has this point of another sweep, the job's file is also named by what sets the
/// two apart.
void avoid_other_sweep(Job& job, const Target& target) {
  const std::optional<Results> other = job.options.output ? stored_results(job) : std::nullopt;
  if (!other) return;
  Path& file = *job.options.output;
  try {
    file.replace_filename(file.stem().string() +
                          fit_for_file_name(differences_from(other->run, job, target)) + ".json");
  } catch (const InputError&) {
    // The job will fail for the same reason when its turn comes, and the sweep will go on.
  }
}

/// Leaves only the winner of an earlier run of this problem, and what the options themselves give.
void fix_configurations(Job& job, const std::vector<Results>& winners) {
  Options& options = job.options;
  for (const Results& results : winners) {
    const std::optional<Trial> winner = results.winner();
    if (results.run.name != job.problem->name || !winner) continue;
    // The winner's values go first in the list, so that the user's own override them.
    options.parameter_values.insert(options.parameter_values.begin(), winner->parameters.begin(),
                                    winner->parameters.end());
  }
  options.strategy = StrategyKind::exhaustive;
  options.budget.reset();
  options.fraction.reset();
  options.time_limit_s.reset();
  options.warm_start.clear();
}

void add_series(const Job& first, const std::vector<SweepPoint>& points, const SweepOptions& sweep,
                std::vector<Job>& jobs) {
  for (const SweepPoint& shape : points) {
    Assignment point = shape.sizes;
    Job& job = jobs.emplace_back(first);
    job.weight = shape.weight;
    Options& options = job.options;
    options.sizes.insert(options.sizes.end(), point.begin(), point.end());
    options.scalars.insert(options.scalars.end(), shape.scalars.begin(), shape.scalars.end());
    if (shape.precision && first.options.precision &&
        shape.precision->name != first.options.precision->name)
      throw InputError(fmt::format("{}: its precision is {}, but the sweep's is {}", shape.origin,
                                   shape.precision->name, first.options.precision->name));
    if (shape.precision) options.precision = shape.precision;
    keep_what_applies(*job.problem, options);
    if (std::ranges::none_of(
            point, [&](const auto& size) { return std::ranges::count(options.sizes, size) > 0; }))
      throw option_error("SweepOptions::ranges", "{} has no size {}", job.problem->name,
                         point[0].first);
    point.insert(point.end(), shape.scalars.begin(), shape.scalars.end());
    job.point = std::move(point);
    if (options.output) *options.output /= file_name_of(job);
    job.follows = &shape != points.data() && (&shape - 1)->precision.value_or(Precision{}).name ==
                                                 shape.precision.value_or(Precision{}).name;
    job.is_one_of_many = points.size() > kFewShapes;
    if (job.is_one_of_many)
      job.history = job.follows ? jobs[jobs.size() - 2].history : std::make_shared<CodeHistory>();
    if (job.follows)
      job.default_seconds =
          std::max(kLeastSeconds, kLaterSeconds / static_cast<double>(points.size() - 1));
    if (sweep.fixed) fix_configurations(job, sweep.winners);
  }
}

std::vector<Job> sweep_jobs(const std::vector<Problem>& problems, const Options& options,
                            const SweepOptions& sweep) {
  check_settings({.sweep = sweep});
  std::vector<std::string> notes;
  const std::vector<SweepPoint> points = sweep_points(sweep, options.sizes, problems, notes);
  for (const std::string& note : notes) ObserverList(options.observers).on_note(note);
  std::vector<std::optional<Precision>> precisions(sweep.series.precisions.begin(),
                                                   sweep.series.precisions.end());
  if (precisions.empty()) precisions.push_back(options.precision);
  std::vector<Job> jobs;
  for (const Problem& given : problems) {
    const auto problem = std::make_shared<const ValidatedProblem>(validate(given.definition()));
    for (const std::optional<Precision>& precision : precisions) {
      for (const Assignment& variant : variants_of(*problem, sweep.variants)) {
        Job first{.problem = problem, .options = options, .variant = describe(variant)};
        first.options.precision = precision;
        std::ranges::copy(variant, std::back_inserter(first.options.parameter_values));
        add_series(first, points, sweep, jobs);
      }
    }
  }
  Options given = options;
  std::ranges::copy(points[0].sizes, std::back_inserter(given.sizes));
  for (const auto& [name, values] : sweep.variants)
    given.parameter_values.emplace_back(name, values.list()[0]);
  require_all_used(given, jobs);
  require_distinct_files(jobs);
  return jobs;
}

void require_few_configurations(const Job& job, const Target& target) {
  const double count = Instance(*job.problem, job.options, target).space().size();
  if (count <= kMostFixed) return;
  throw option_error("SweepOptions::fixed",
                     "{} has {:.0f} configurations; choose at most {} by "
                     "{} or {}",
                     job.problem->name, count, kMostFixed, option_name("Options::parameter_values"),
                     option_name("SweepOptions::winners"));
}

}  // namespace

Path file_name_of(const Job& job) {
  return fmt::format(
      "hiptune_{}_{}_{}.json", job.problem->name,
      choose_precision(*job.problem, job.options.precision).name,
      fit_for_file_name(describe(job.point) + (job.variant.empty() ? "" : ' ' + job.variant)));
}

std::vector<Results> Session::sweep(const std::vector<Problem>& problems, const Options& options,
                                    const SweepOptions& sweep) {
  std::vector<Job> jobs = sweep_jobs(problems, options, sweep);
  for (Job& job : jobs) {
    avoid_other_sweep(job, target(options.stop));
    if (sweep.fixed) require_few_configurations(job, target(options.stop));
  }
  return run_jobs(state_, jobs, options, sweep.series, "hiptune_sweep.progress",
                  [&](std::vector<Results>& all) {
                    if (sweep.keep) run_for_portfolios(state_, jobs, *sweep.keep, all);
                  });
}

}  // namespace hiptune
