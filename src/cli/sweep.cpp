#include "cli/sweep.hpp"

#include <set>

#include "cli/jobs.hpp"
#include "engine/tune.hpp"
#include "report/series.hpp"
#include "results/results_file.hpp"

namespace hiptune {
namespace {

/// What the sizes after the first share, and the least that one gets.
constexpr double kLaterSeconds = 40;
constexpr double kLeastSeconds = 4;
constexpr std::size_t kMostVariants = 64;
constexpr double kMostFixed = 64;

std::vector<Assignment> sweep_points(const Request& request) {
  std::vector<Assignment> points(request.ranges[0].second.list().size());
  for (const auto& [name, sizes] : request.ranges) {
    if (sizes.list().size() != points.size())
      throw InputError("--range: {} has {} sizes and {} has {}, but they advance together",
                       request.ranges[0].first, points.size(), name, sizes.list().size());
    if (extended(extended({}, points[0]), request.options.choices.sizes).contains(name))
      throw InputError("--range: {} is given twice", name);
    for (std::size_t i = 0; i < points.size(); ++i) points[i].emplace_back(name, sizes.list()[i]);
  }
  return points;
}

std::vector<Assignment> variants_of(const ProblemRules& problem, const Assignment& lists) {
  std::vector<Assignment> variants(1);
  for (const auto& [name, values] : lists) {
    if (std::ranges::count(problem.parameters, name, &ParameterRule::name) == 0) continue;
    if (variants.size() * values.list().size() > kMostVariants)
      throw InputError("--each: there are at most {} variants", kMostVariants);
    for (const Assignment& before : std::exchange(variants, {})) {
      for (const Value& value : values.list())
        variants.emplace_back(before).emplace_back(name, value);
    }
  }
  return variants;
}

Path point_file(const Job& job, const Precision& precision, const Assignment& point) {
  std::string tail =
      describe(point) + (job.options.variant.empty() ? "" : ' ' + job.options.variant);
  std::erase(tail, '=');
  std::ranges::replace_if(
      tail, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  return fmt::format("hiptune_{}_{}_{}.json", job.problem.name, precision.name, tail);
}

/// Leaves only the winner of a --warm-start file with the same parameters, and what --set gives.
void fix_configurations(Job& job, const Request& request) {
  Assignment& values = job.options.choices.parameter_values;
  for (const std::string& file : request.warm_starts) {
    const Results results = read_results(file);
    if (results.run.name != job.problem.name || !results.best()) continue;
    const Assignment& winner = results.trials[results.best()->trial].parameters;
    // First in the list, so that --set overrides it.
    values.insert(values.begin(), winner.begin(), winner.end());
  }
  job.options.search = {.strategy = StrategyKind::exhaustive};
  job.follows = false;
}

void add_series(const Job& first, const std::vector<Assignment>& points, const Request& request,
                std::vector<Job>& jobs) {
  for (const Assignment& point : points) {
    Job& job = jobs.emplace_back(first);
    Choices& choices = job.options.choices;
    choices.sizes.insert(choices.sizes.end(), point.begin(), point.end());
    choices = choices_for(job.problem, choices);
    if (std::ranges::none_of(
            point, [&](const auto& size) { return std::ranges::count(choices.sizes, size) > 0; }))
      throw InputError("--range: {} has no size {}", job.problem.name, point[0].first);
    job.options.output = *request.options.output /
                         point_file(job, choose_precision(job.problem, choices.precision), point);
    job.follows = &point != points.data();
    if (job.follows)
      job.options.search.default_seconds =
          std::max(kLeastSeconds, kLaterSeconds / static_cast<double>(points.size() - 1));
    if (request.fixed) fix_configurations(job, request);
  }
}

std::vector<Job> sweep_jobs(const Request& request) {
  const std::vector<Assignment> points = sweep_points(request);
  std::vector<std::optional<Precision>> precisions(request.precisions.begin(),
                                                   request.precisions.end());
  if (precisions.empty()) precisions.emplace_back();
  std::vector<Job> jobs;
  for (const std::string& name : request.inputs) {
    const ProblemRules problem = request.problem(name);
    for (const std::optional<Precision>& precision : precisions) {
      for (const Assignment& variant : variants_of(problem, request.variants)) {
        Job first{problem, request.options};
        first.options.choices.precision = precision;
        first.options.variant = describe(variant);
        std::ranges::copy(variant, std::back_inserter(first.options.choices.parameter_values));
        add_series(first, points, request, jobs);
      }
    }
  }
  Choices given = request.options.choices;
  std::ranges::copy(points[0], std::back_inserter(given.sizes));
  for (const auto& [name, values] : request.variants)
    given.parameter_values.emplace_back(name, values.list()[0]);
  require_all_used(given, jobs);
  std::set<Path> files;
  for (const Job& job : jobs) {
    if (!files.insert(*job.options.output).second)
      throw InputError("two runs would write {}; give each problem a name of its own",
                       job.options.output->string());
  }
  return jobs;
}

}  // namespace

ExitCode sweep(const Request& request, Console& console, Trace& trace) {
  if (!request.options.output) throw InputError("--output: give a folder for the results files");
  const std::vector<Job> jobs = sweep_jobs(request);
  if (request.fixed) {
    const Target target = present_target(request.options.device);
    for (const Job& job : jobs) {
      const double count = Instance(job.problem, job.options.choices, target).space().size();
      if (count > kMostFixed)
        throw InputError(
            "--fixed: {} has {:.0f} configurations; choose at most {} by --set or --warm-start",
            job.problem.name, count, kMostFixed);
    }
  }
  const auto [code, rows] =
      run_jobs(jobs, request, *request.options.output / "hiptune_sweep.progress", console, trace);
  std::vector<Results> all;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Path& file = *jobs[i].options.output;
    if (is_failure(rows[i])) {
      console.note(fmt::format("{} {}", file.string(), rows[i].back()));
    } else {
      all.push_back(read_results(file));
    }
  }
  print_columns(series_table(series_of(all)), console);
  return code;
}

}  // namespace hiptune
