#include "engine/tune.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/devices.hpp"
#include "engine/run.hpp"
#include "results/results_file.hpp"

namespace hiptune {
namespace {

std::optional<Assignment> read_winner(const Path& file, const Target& target) {
  const Results results = read_results(file);
  const std::optional<Finalist> best = results.best();
  if (!best || results.run.target.name != target.name ||
      results.run.target.wave_size != target.wave_size)
    return std::nullopt;
  return results.trials[best->trial].parameters;
}

/// Fixes the parameters that the problem shares with others whose results lie beside `output`.
Choices with_inherited(Choices choices, const ProblemRules& problem, const Target& target,
                       const Path& output, Observer& observer) {
  for (const std::string& name : problem.inherits) {
    const Path file = output.parent_path() /
                      default_results_path(name, choose_precision(problem, choices.precision));
    const std::optional<Assignment> winner =
        std::filesystem::exists(file) ? read_winner(file, target) : std::nullopt;
    observer.on_note(winner ? fmt::format("Using the winner in {}", file.string())
                            : fmt::format("Using defaults for {}: {} has no winner for this device",
                                          name, file.string()));
    for (const auto& [parameter, value] : winner.value_or(Assignment{})) {
      if (std::ranges::count(problem.parameters, parameter, &ParameterRule::name) == 0) continue;
      // First in the list, so that --set overrides it.
      choices.parameter_values.emplace(choices.parameter_values.begin(), parameter, value);
    }
  }
  return choices;
}

}  // namespace

void require_configurations(const Instance& instance) {
  if (instance.space().size() > 0) return;
  throw InputError("{}: no configuration is valid; these constraints removed them all: {}",
                   instance.problem().name, fmt::join(instance.space().culprits(), "; "));
}

Results tune(const ProblemRules& problem, const RunOptions& options, Observer& observer,
             Trace& trace) {
  const Clock::time_point start = Clock::now();
  Workplace workplace(trace, options.device.cluster);
  const ChosenDevices device = choose_devices(options.device, options.launch_timeout_s, workplace);
  const Path output = options.output.value_or(
      default_results_path(problem.name, choose_precision(problem, options.choices.precision)));
  const Instance instance(problem,
                          with_inherited(options.choices, problem, device.target, output, observer),
                          device.target);
  require_configurations(instance);
  require_writable(output);
  Journal journal(output, workplace.cluster.is_job());
  Run run(instance, options, device.meters, workplace, start);
  run.resume_from(journal, observer);
  return run.execute(output, observer);
}

Results check(const ProblemRules& problem, const Target& target, const RunOptions& options,
              Observer& observer, Trace& trace) {
  const Clock::time_point start = Clock::now();
  Workplace workplace(trace, nullptr);
  const Instance instance(problem, options.choices, target);
  require_configurations(instance);
  if (options.output) require_writable(*options.output);
  return Run(instance, options, {}, workplace, start).execute(options.output, observer);
}

Target present_target(const DeviceChoice& choice) {
  Trace trace;
  Workplace workplace(trace, choice.cluster);
  return choose_devices(choice, std::nullopt, workplace).target;
}

}  // namespace hiptune
