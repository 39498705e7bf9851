#include "engine/sanitize.hpp"

#include <algorithm>

#include "engine/devices.hpp"
#include "engine/run.hpp"
#include "engine/tune.hpp"
#include "results/results_file.hpp"

namespace hiptune {
namespace {

/// With nothing else to go by, all must at least agree with the first values.
ProblemRules with_reference(ProblemRules problem, const Choices& choices, const Target& target,
                            Observer& observer) {
  if (problem.is_verified()) return problem;
  Choices whole_space = choices;
  whole_space.parameter_values.clear();
  const Instance instance(problem, whole_space, target);
  const bool has_result = std::ranges::any_of(
      problem.arguments, [](const Argument& a) { return a.role && is_result(*a.role); });
  if (has_result && instance.space().contains(Config(problem.parameters.size()))) {
    problem.reference = {std::nullopt, problem.launches};
    observer.on_note(
        "The problem has no reference, so each parameter's first value stands in for one");
  }
  return problem;
}

/// They are not where a kernel has one result a wave, say.
bool same_buffers(const Instance& a, const Instance& b) {
  return std::ranges::equal(
      a.test_cases(), b.test_cases(), [](const TestCase& x, const TestCase& y) {
        return std::ranges::equal(x.buffers, y.buffers, {}, &BufferSpec::count, &BufferSpec::count);
      });
}

void merge(Results later, Results& all) {
  const auto waves = [](const Results& results) { return results.run.target.wave_size; };
  std::map<std::string, std::size_t> places;
  for (const Trial& trial : all.trials) places.emplace(describe(trial.parameters), places.size());
  for (Trial& trial : later.trials) {
    const auto place = places.find(describe(trial.parameters));
    if (place == places.end()) {
      all.trials.push_back(std::move(trial));
      continue;
    }
    Trial& first = all.trials[place->second];
    const bool first_passed = first.status == Status::ok;
    const bool other_passed = trial.status == Status::ok;
    if (!is_fault(first.status) && (is_fault(trial.status) || (other_passed && !first_passed)))
      first = std::move(trial);
    if (is_fault(first.status) && first_passed != other_passed) {
      first.message = fmt::format("depends on the wave size: it passes with {}, but with {}: {}",
                                  waves(first_passed ? all : later),
                                  waves(first_passed ? later : all), first.message);
    }
  }
  all.stop_reason = std::max(all.stop_reason, later.stop_reason);
  all.wall_s += later.wall_s;
  std::ranges::transform(all.seconds, later.seconds, all.seconds.begin(), std::plus());
}

}  // namespace

Results sanitize(const ProblemRules& problem, const RunOptions& options, Observer& observer,
                 Trace& trace) {
  if (options.output) require_writable(*options.output);
  Workplace workplace(trace, nullptr);
  Target target = present_target({Backend::cpu, {}, options.device.wave_size});
  const ProblemRules judged = with_reference(problem, options.choices, target, observer);
  const Instance first(judged, options.choices, target);
  target.wave_size = target.wave_size == 32 ? 64 : 32;
  const Instance second(judged, options.choices, target);
  if (second.space().size() == 0) require_configurations(first);

  std::optional<Results> all;
  for (const Instance* instance : {&first, &second}) {
    if (all && all->stop_reason == StopReason::interrupted) break;
    if (instance->space().size() == 0) {
      observer.on_note(
          fmt::format("No configuration is valid with waves of {}", instance->target().wave_size));
      continue;
    }
    const ChosenDevices cpu = choose_devices({Backend::cpu}, options.launch_timeout_s, workplace);
    Run run(*instance, options, cpu.meters, workplace, Clock::now());
    // A reference with the same slip would otherwise be wrong in the same way.
    if (all && same_buffers(first, second)) run.judge_by(first);
    Results results = run.execute(std::nullopt, observer);
    if (all) {
      merge(std::move(results), *all);
    } else {
      all = std::move(results);
    }
  }
  if (options.output) write_results(*options.output, *all);
  all->file = options.output;
  return std::move(*all);
}

}  // namespace hiptune
