#include "engine/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/final_round.hpp"
#include "engine/fingerprint.hpp"
#include "engine/head_start.hpp"
#include "engine/interrupt.hpp"
#include "results/results_file.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

SearchPlan plan_for(const Instance& instance, SearchOptions options, bool times) {
  if (!options.budget && !options.fraction && !options.time_limit_s) {
    const Budget& own = instance.problem().budget;
    options.budget = own.configurations;
    options.fraction = own.fraction;
    options.time_limit_s = own.seconds;
  }
  SearchPlan plan = plan_search(options, instance.space());
  // With no times, a model has nothing to learn from.
  if (!times && plan.strategy == StrategyKind::model) plan.strategy = StrategyKind::random;
  return plan;
}

}  // namespace

Run::Run(const Instance& instance, const RunOptions& options, const Meters& meters,
         Workplace& workplace, Clock::time_point start)
    : instance_(instance),
      options_(options),
      times_(!meters.empty() && !options.sanitize),
      start_(start),
      plan_(plan_for(instance, options.search, times_)),
      pool_(instance.target().backend, options.compile, workplace),
      pipeline_(instance, pool_, meters, workplace.trace),
      earlier_seconds_(workplace.trace.totals()) {
  results_.run = describe_run();
}

void Run::resume_from(Journal& journal, Observer& observer) {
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

Results Run::execute(const std::optional<Path>& output, Observer& observer) {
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
  for (Meter* meter : pipeline_.meters()) meter->dismiss();
  return std::move(results_);
}

RunInfo Run::describe_run() const {
  const ProblemRules& problem = instance_.problem();
  std::vector<std::string> constraints;
  constraints.reserve(problem.constraints.size());
  for (const Expression& constraint : problem.constraints) constraints.push_back(constraint.text());
  return {.kind = times_ ? RunKind::tune : RunKind::check,
          .name = problem.name,
          .kernel = problem.launches.front().kernel,
          .precision = instance_.precision(),
          .target = instance_.target(),
          .sizes = instance_.sizes(),
          .scalars = instance_.scalars(),
          .parameters = instance_.space().parameters(),
          .constraints = std::move(constraints),
          .offers = instance_.offers(),
          .variant = options_.variant,
          .throughput = instance_.throughput(),
          .space_size = instance_.space().size(),
          .compiler = pool_.identity(),
          .source_hash = content_hash(problem.source.headers + problem.source.text),
          .verified = !pipeline_.meters().empty() && problem.is_verified(),
          .sanitized = options_.sanitize,
          .method = times_ ? std::optional(options_.method) : std::nullopt,
          .strategy = std::string(name_of(plan_.strategy)),
          .seed = options_.search.seed,
          .planned = plan_.most_trials,
          .time_limit_s = plan_.time_limit_s};
}

void Run::search(Observer& observer) {
  pipeline_.prepare(*judge_, options_);
  Ledger ledger(results_, journal_, observer);
  if (const std::size_t devices = pipeline_.meters().size();
      devices > 1 || options_.device.cluster != nullptr)
    observer.on_note(fmt::format("Devices: {}. Compile workers: {}", devices, pool_.size()));
  observer.on_start(results_);
  const bool tries_all =
      plan_.strategy == StrategyKind::exhaustive && plan_.covers(instance_.space());
  const auto strategy = make_strategy(
      plan_.strategy, instance_.space(),
      tries_all ? options_.search
                : with_head_start(options_.search, options_.earlier_sizes, instance_));
  Scheduler scheduler(pipeline_, ledger, *strategy, plan_);
  results_.stop_reason = scheduler.run(start_);
  if (!times_) return;
  results_.final_round =
      run_final_round(pipeline_, ledger, scheduler.take_leaders(), options_.compare);
  if (const Summariser& summarise = instance_.problem().summarise)
    results_.remarks = summarise(results_.as_tuned());
}

void Run::save(const std::optional<Path>& output) {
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

}  // namespace hiptune
