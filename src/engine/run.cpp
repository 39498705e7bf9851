#include "engine/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/devices.hpp"
#include "engine/final_round.hpp"
#include "engine/fingerprint.hpp"
#include "engine/interrupt.hpp"
#include "results/results_file.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

/// One search, from its plan to its file.
class Run {
 public:
  Run(const Instance& instance, const RunOptions& options, Meter* meter, Workplace& workplace,
      Clock::time_point start)
      : instance_(instance),
        options_(options),
        start_(start),
        plan_(plan_search(options.search, instance.space())),
        pool_(instance.target().backend, options.compile, workplace),
        pipeline_(instance, pool_, meter, workplace.trace),
        earlier_seconds_(workplace.trace.totals()) {
    results_.run = describe_run();
  }

  void resume_from(Journal& journal, Observer& observer) {
    journal_ = &journal;
    Journal::Opening opening =
        journal.open(fingerprint_of(instance_, results_.run), results_.run, options_.fresh);
    if (!opening.note.empty()) observer.on_note(opening.note);
    for (Trial& trial : opening.trials) {
      // --set may have changed the space since.
      if (const std::optional<Config> config = instance_.space().find(trial.parameters)) {
        trial.parameters = instance_.space().assignment(*config);
        results_.trials.push_back(std::move(trial));
      }
    }
    if (results_.trials.empty()) return;
    observer.on_note(fmt::format("Resuming with {} row{} from {}; --fresh starts anew",
                                 results_.trials.size(), results_.trials.size() == 1 ? "" : "s",
                                 journal.path().string()));
  }

  Results execute(const std::optional<Path>& output, Observer& observer) {
    try {
      search(observer);
    } catch (const Interrupted&) {
      results_.stop_reason = StopReason::interrupted;
    } catch (const Error& error) {
      results_.stop_reason = StopReason::failed;
      results_.failure = error.what();
      try {
        save(output);
      } catch (const Error&) {
        // The first error is the cause, and the journal has the rows.
      }
      throw;
    }
    save(output);
    if (pipeline_.meter() != nullptr) pipeline_.meter()->dismiss();
    return std::move(results_);
  }

 private:
  RunInfo describe_run() const {
    const Problem& problem = instance_.problem();
    const bool measures = pipeline_.meter() != nullptr;
    std::vector<std::string> constraints;
    constraints.reserve(problem.constraints.size());
    for (const Expression& constraint : problem.constraints)
      constraints.push_back(constraint.text());
    return {.kind = measures ? RunKind::tune : RunKind::check,
            .name = problem.name,
            .kernel = problem.launches.front().kernel,
            .precision = instance_.precision(),
            .target = instance_.target(),
            .sizes = instance_.sizes(),
            .scalars = instance_.scalars(),
            .parameters = instance_.space().parameters(),
            .constraints = std::move(constraints),
            .throughput = instance_.throughput(),
            .space_size = instance_.space().size(),
            .compiler = pool_.identity(),
            .source_hash = content_hash(problem.source.text),
            .verified = measures && problem.reference,
            .method = measures ? std::optional(options_.method) : std::nullopt,
            .strategy = std::string(name_of(plan_.strategy)),
            .seed = options_.search.seed,
            .planned = plan_.most_trials,
            .time_limit_s = plan_.time_limit_s};
  }

  void search(Observer& observer) {
    pipeline_.prepare(options_.device.index, options_.method);
    Ledger ledger(results_, journal_, observer);
    observer.on_start(results_);
    const auto strategy = make_strategy(plan_.strategy, instance_.space(), options_.search);
    Scheduler scheduler(pipeline_, ledger, *strategy, plan_);
    results_.stop_reason = scheduler.run(start_);
    if (pipeline_.meter() == nullptr) return;
    results_.final_round =
        run_final_round(pipeline_, ledger, scheduler.take_leaders(), options_.compare);
  }

  void save(const std::optional<Path>& output) {
    pipeline_.clear();
    results_.wall_s = seconds_since(start_);
    std::ranges::transform(pipeline_.trace().totals(), earlier_seconds_, results_.seconds.begin(),
                           std::minus());
    // With nothing to show, an earlier run's file is worth more.
    if (output && !results_.trials.empty()) {
      write_results(*output, results_);
      results_.file = output;
    }
    if (journal_ != nullptr) journal_->close(results_.stop_reason, results_.run);
  }

  const Instance& instance_;
  const RunOptions& options_;
  Clock::time_point start_;
  SearchPlan plan_;
  CompilePool pool_;
  Pipeline pipeline_;
  /// Several runs may share a trace.
  SecondsByActivity earlier_seconds_;
  Journal* journal_ = nullptr;
  Results results_;
};

/// Fixes the parameters that the problem shares with others whose results lie beside `output`.
Choices with_inherited(Choices choices, const Problem& problem, const Target& target,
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

Results tune(const Problem& problem, const RunOptions& options, Observer& observer, Trace& trace) {
  const Clock::time_point start = Clock::now();
  Workplace workplace{trace};
  const ChosenDevice device = choose_device(options.device, options.launch_timeout_s, workplace);
  const Path output = options.output.value_or(
      default_results_path(problem.name, choose_precision(problem, options.choices.precision)));
  const Instance instance(problem,
                          with_inherited(options.choices, problem, device.target, output, observer),
                          device.target);
  require_configurations(instance);
  require_writable(output);
  Journal journal(output);
  Run run(instance, options, device.meter.get(), workplace, start);
  run.resume_from(journal, observer);
  return run.execute(output, observer);
}

Results check(const Problem& problem, const Target& target, const RunOptions& options,
              Observer& observer, Trace& trace) {
  const Clock::time_point start = Clock::now();
  Workplace workplace{trace};
  const Instance instance(problem, options.choices, target);
  require_configurations(instance);
  if (options.output) require_writable(*options.output);
  RunOptions untimed = options;
  // With no times, a model has nothing to learn from.
  if (plan_search(options.search, instance.space()).strategy == StrategyKind::model) {
    untimed.search.strategy = StrategyKind::random;
  }
  return Run(instance, untimed, nullptr, workplace, start).execute(options.output, observer);
}

Target present_target(const DeviceChoice& choice) {
  Trace trace;
  Workplace workplace{trace};
  return choose_device(choice, std::nullopt, workplace).target;
}

}  // namespace hiptune
