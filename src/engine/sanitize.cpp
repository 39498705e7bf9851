#include "engine/sanitize.hpp"

#include <algorithm>

#include "engine/conclusion.hpp"
#include "engine/option_checks.hpp"
#include "engine/search_run.hpp"

namespace hiptune {
namespace {

/// The two runs end together, so the observers do not hear of either's own end.
class UntilFinish : public ObserverList {
 public:
  using ObserverList::ObserverList;
  void on_finish(const Results& /*results*/) override {}
};

/// With nothing else to go by, all must at least agree with the first values.
ValidatedProblem with_reference(ValidatedProblem problem, const Options& options,
                                const Target& target, Observer& observer) {
  if (problem.is_verified()) return problem;
  Options whole_space = options;
  whole_space.parameter_values.clear();
  const Instance instance(problem, whole_space, target);
  if (problem.has_results() && instance.space().contains(Config(problem.parameters.size()))) {
    problem.reference = {.launches = problem.launches};
    observer.on_note(
        "The problem has no reference, so each parameter's first value stands in for one");
  }
  return problem;
}

/// Buffer sizes can depend on the wave size, as with one output per wave.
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

Results run_sanitizer(const std::shared_ptr<SessionState>& session, const ValidatedProblem& problem,
                      const Options& options) {
  if (options.output) require_replaceable(*options.output, FileKind::results);
  UntilFinish observer(options.observers);
  Options each = options;
  each.output.reset();
  each.observers = {&observer};
  const ChosenDevices cpu = session->open_cpu(options.stop);
  Target target = cpu.target;
  const ValidatedProblem judged = with_reference(problem, options, target, observer);
  const auto first = std::make_shared<const Instance>(judged, options, target);
  target.wave_size = target.wave_size == 32 ? 64 : 32;
  const auto second = std::make_shared<const Instance>(judged, options, target);
  if (second->space().size() == 0) require_configurations(*first);

  std::optional<Results> all;
  for (const auto& instance : {first, second}) {
    if (all && all->stop_reason == StopReason::interrupted) break;
    if (instance->space().size() == 0) {
      observer.on_note(
          fmt::format("No configuration is valid with waves of {}", instance->target().wave_size));
      continue;
    }
    RunSetup setup{.instance = instance,
                   .options = each,
                   .devices = pointers_to(cpu.workers),
                   .sanitize = true};
    // A reference with the same slip would otherwise be wrong in the same way.
    if (all && same_buffers(*first, *second)) setup.judge = first;
    Results results = SearchRun(session, std::move(setup)).finish();
    if (all) {
      merge(std::move(results), *all);
    } else {
      all = std::move(results);
    }
  }
  ObserverList observers(options.observers);
  conclude(*all, options, observers);
  return std::move(*all);
}

}  // namespace hiptune
