#include "engine/search_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/check_warnings.hpp"
#include "engine/conclusion.hpp"
#include "engine/fingerprint.hpp"
#include "engine/idle_parameters.hpp"
#include "engine/inherited_winners.hpp"
#include "engine/metrics.hpp"
#include "engine/option_checks.hpp"
#include "engine/run_evidence.hpp"
#include "strategies/warm_start_from_databases.hpp"
#include "strategies/warm_start_from_sizes.hpp"
#include "support/figures.hpp"

namespace hiptune {
namespace {

SearchOptions search_options_for(const RunSetup& setup) {
  SearchOptions options = search_options(setup.options);
  options.default_seconds = setup.series.default_seconds.value_or(options.default_seconds);
  options.is_one_of_many = setup.series.is_one_of_many;
  options.is_follow_up =
      setup.series.is_follow_up || (options.is_one_of_many && !setup.series.earlier_sizes.empty());
  // A launcher falls back on the baseline, and so needs to know whether that is right.
  if (const std::optional<CallSetup>& call = setup.instance->problem().call)
    options.first = call->judges.voters.empty() ? call->judges.baselines : call->judges.voters;
  if (!setup.series.only.empty()) {
    return {.strategy = StrategyKind::random,
            .budget = setup.series.extends.size() + setup.series.only.size(),
            .first = setup.series.only,
            .objective = options.objective,
            .effort = options.effort,
            .is_follow_up = options.is_follow_up};
  }
  if (!options.budget && !options.fraction && !options.time_limit_s) {
    const Budget& own = setup.instance->problem().budget;
    options.budget = own.configurations;
    options.fraction = own.fraction;
    options.time_limit_s = own.seconds;
  }
  return options;
}

SearchPlan plan_for(const Instance& instance, SearchOptions options, bool times) {
  SearchPlan plan = plan_search(options, instance.space());
  if (times || plan.strategy != StrategyKind::model) return plan;
  // With no times, a model has nothing to learn from.
  options.strategy = StrategyKind::random;
  return plan_search(options, instance.space());
}

bool lacks_energy(const Results& results) {
  const auto has_time = [](const Trial& trial) { return trial.timing.has_value(); };
  const auto has_energy = [](const Trial& trial) { return trial.metric("energy").has_value(); };
  return std::ranges::any_of(results.trials, has_time) &&
         std::ranges::none_of(results.trials, has_energy);
}

/// A user's function may throw anything at all.
std::string message_of_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

}  // namespace

template <class Work>
void SearchRun::saving_on_failure(const Work& work) {
  try {
    work();
  } catch (const Interrupted&) {
    // A function of the caller's was interrupted.
    cancel();
  } catch (...) {
    if (phase_ == Phase::over) throw;
    results_.failure = message_of_current_exception();
    // Once the final round has been held, the results are whole whatever fails afterwards.
    if (results_.final_round.finalists.empty()) {
      results_.stop_reason = StopReason::failed;
    } else {
      results_.warnings.push_back("the problem's summary failed: " + results_.failure);
    }
    try {
      end();
    } catch (...) {
      // The first exception is the cause, and the journal has the rows.
    }
    throw;
  }
}

SearchRun::SearchRun(std::shared_ptr<SessionState> session, RunSetup setup)
    : session_(std::move(session)),
      setup_(std::move(setup)),
      times_(!setup_.devices.empty() && !setup_.sanitize),
      search_options_(search_options_for(setup_)),
      plan_(plan_for(instance(), search_options_, times_)),
      pipeline_(instance(), *session_, setup_.devices, setup_.options.stop),
      earlier_seconds_(session_->trace().totals()),
      observers_(setup_.options.observers) {
  if (setup_.options.output) require_replaceable(*setup_.options.output, FileKind::results);
  databases_ = setup_.series.databases;
  // A bad database is refused before anything is written.
  for (const Path& path : setup_.options.databases) {
    if (times_ && !setup_.options.without_priors) databases_.push_back(&session_->database(path));
  }
  if (setup_.options.output && times_)
    journal_.emplace(*setup_.options.output, session_->cluster().is_job());
  const CompilerChoice choice =
      pipeline_.prepare(setup_.judge ? *setup_.judge : instance(), setup_.options,
                        setup_.sanitize ? Task::sanitize : Task::tune);
  results_.run = describe_run(choice);
  if (times_) {
    fingerprint_ = fingerprint_of(instance(), results_.run, setup_.options.energy,
                                  session_->options().flush_bytes);
  }
  if (take_over_stored_results()) return;
  if (!choice.note.empty()) observers_.on_note(choice.note);
  if (journal_) {
    resume();
  } else if (setup_.series.optional_journal) {
    resume_if_possible();
  } else {
    results_.trials = std::move(setup_.series.extends);
  }
  saving_on_failure([this] { begin(); });
}

SearchRun::~SearchRun() {
  try {
    cancel();
  } catch (...) {
    // A destructor has no one to tell, and the journal has the rows.
  }
}

RunInfo SearchRun::describe_run(const CompilerChoice& choice) const {
  const ValidatedProblem& problem = instance().problem();
  std::vector<std::string> constraints;
  constraints.reserve(problem.constraints.size());
  for (const Expression& constraint : problem.constraints) constraints.push_back(constraint.text());
  return {.kind = times_ ? RunKind::tune : RunKind::check,
          .name = problem.name,
          .precision = instance().precision(),
          .target = instance().target(),
          .sizes = instance().sizes(),
          .scalars = instance().scalars(),
          .parameters = instance().space().parameters(),
          .constraints = std::move(constraints),
          .offers = instance().offers(),
          .variant = setup_.series.variant,
          .throughput = instance().throughput(),
          .space_size = instance().space().size(),
          .compiler = choice.identity,
          .compiler_kind = choice.style.compiler,
          .compiler_reason = choice.reason,
          .source_hash = problem.source_hash(),
          .verified = !setup_.devices.empty() && problem.is_verified(),
          .sanitized = setup_.sanitize,
          .method = times_ ? std::optional(setup_.options.timing) : std::nullopt,
          .objective = setup_.options.objective,
          .strategy = std::string(name_of(plan_.strategy)),
          .seed = search_options_.seed,
          .planned = plan_.most_trials,
          .time_limit_s = plan_.time_limit_s,
          .default_configuration = times_ ? pipeline_.baseline() : std::nullopt,
          .data_seed = times_ ? pipeline_.data_seed() : 0,
          .constant_scalars = instance().constant_scalars(),
          .choices = problem.choices,
          .space_is_estimated = !instance().space().listed(),
          .effort = plan_.stops_when_converged ? std::string(name_of(search_options_.effort)) : "",
          .weight = setup_.series.weight,
          .second_objective = setup_.options.second_objective,
          .evidence = times_ ? evidence_of(problem) : Evidence{},
          .baseline = instance().own_configuration()};
}

/// Ends the run at once where its series has finished it before, and nothing has changed since.
bool SearchRun::take_over_stored_results() {
  std::optional<Results>& stored = setup_.series.stored;
  if (!stored || !journal_) return false;
  const RunInfo& run = results_.run;
  const std::string file = setup_.options.output->filename();
  if (stored->run.constraints != run.constraints ||
      !std::ranges::equal(stored->run.parameters, run.parameters, {}, &Parameter::values,
                          &Parameter::values) ||
      !journal_->is_finished(fingerprint_)) {
    observers_.on_note(fmt::format("{} may be out of date, so it is tuned again", file));
    return false;
  }
  results_ = std::move(*stored);
  results_.run.weight = setup_.series.weight;
  phase_ = Phase::over;
  pipeline_.release();
  session_.release();
  journal_.reset();
  observers_.on_note(
      fmt::format("Resuming: {} is finished; {} starts anew", file, option_name("Options::fresh")));
  return true;
}

void SearchRun::resume() {
  Journal& journal = *journal_;
  journal.watch(pipeline_.included_files());
  const Space& space = instance().space();
  const bool extends = !setup_.series.extends.empty();
  if (extends) journal.continue_even_if_finished();
  Journal::Opening opening =
      journal.open(fingerprint_, results_.run, setup_.options.fresh && !extends,
                   [&](const Trial& trial) { return space.find(trial.parameters).has_value(); });
  if (!opening.note.empty()) observers_.on_note(opening.note);
  for (Trial& trial : opening.trials) {
    const Config config = space.find(trial.parameters).value();
    trial.parameters = space.assignment(config);
    // Older journals do not name a trial's kernel.
    if (trial.timing && trial.kernel.empty())
      trial.kernel = first_kernel_of(instance().tuned_workload(trial.parameters));
    results_.trials.push_back(std::move(trial));
  }
  // The journal hears of each trial first, so that no other observer's exception can cost it a row.
  observers_.put_first(journal);
  if (results_.trials.empty()) return;
  observers_.on_note(fmt::format("Resuming with {} from {}; {} starts anew",
                                 counted(static_cast<double>(results_.trials.size()), "row"),
                                 journal.path().string(), option_name("Options::fresh")));
}

void SearchRun::resume_if_possible() {
  try {
    journal_.emplace(*setup_.series.optional_journal).ignore_write_errors();
    resume();
  } catch (const Error&) {
    // The journal has not become an observer yet.
    results_.trials.clear();
    journal_.reset();
  }
}

void SearchRun::begin() {
  recorder_.emplace(results_, setup_.options.metrics, observers_);
  if (setup_.devices.size() > 1 || session_->cluster().is_job())
    observers_.on_note(fmt::format("Devices: {}. Compile workers: {}", setup_.devices.size(),
                                   pipeline_.pool().size()));
  add_what_is_known();
  observers_.on_start(results_);
  if (journal_ && history_)
    journal_->trust([this](const Trial& trial) { return history_->has_run(trial); });
  plan_.awaits_all_picks = setup_.series.is_overlapped;
  // The caller's list of results may move once this run has begun.
  setup_.series = {};
  // A gain is measured against the user's own values, so a model that knows no better starts there.
  if (plan_.strategy == StrategyKind::model && instance().problem().records.empty() &&
      search_options_.warm_start.empty())
    search_options_.first.push_back(results_.run.baseline);
  strategy_ = make_strategy(plan_.strategy, instance().space(), search_options_);
  scheduler_.emplace(pipeline_, *recorder_, *strategy_, plan_, history_, setup_.start);
}

void SearchRun::add_what_is_known() {
  if (plan_.strategy == StrategyKind::exhaustive && plan_.covers(instance().space())) {
    // After a fast first row, few others need an audit or many samples.
    if (const auto winner = history_ ? history_->latest_winner() : std::nullopt)
      search_options_.first.push_back(*winner);
    return;
  }
  warm_start_from_sizes(setup_.series.earlier_sizes, instance(), search_options_);
  if (plan_.strategy != StrategyKind::model || setup_.options.without_priors) return;
  if (const auto shipped = shipped_database_for(instance().problem(), instance().target().is_gpu()))
    databases_.push_back(&session_->database(*shipped));
  if (const auto note = warm_start_from_databases(databases_, instance(), search_options_))
    observers_.on_note(*note);
}

bool SearchRun::poll(double seconds) {
  const Clock::time_point start = Clock::now();
  saving_on_failure([&] {
    while (phase_ != Phase::over) {
      step(seconds - seconds_since(start));
      if (seconds_since(start) >= seconds) break;
    }
  });
  return phase_ != Phase::over;
}

Results SearchRun::finish() {
  poll(HUGE_VAL);
  return results_;
}

void SearchRun::cancel() {
  if (phase_ == Phase::over) return;
  results_.stop_reason = StopReason::interrupted;
  end();
}

void SearchRun::step(double seconds) {
  if (setup_.options.stop.stop_requested()) return cancel();
  if (phase_ == Phase::searching) {
    const Scheduler::Progress progress = scheduler_->step();
    if (progress.stop_reason) return end_search(*progress.stop_reason);
    if (progress.has_more_at_once) return;
  } else if (std::optional<FinalRound> round = final_round_->step()) {
    results_.final_round = std::move(*round);
    if (history_ && results_.winner()) history_->set_latest_winner(results_.winner()->parameters);
    for (const std::string& warning : check_warnings_for(results_, instance()))
      recorder_->warn_of_check(warning);
    if (setup_.options.energy != EnergyOf::none && lacks_energy(results_))
      recorder_->warn("no energy was measured, as the energy counter stands still");
    summarise();
    return end();
  }
  observers_.on_tick(results_);
  pipeline_.advance(seconds);
}

void SearchRun::end_search(StopReason reason) {
  results_.stop_reason = reason;
  if (instance().problem().warns) {
    for (std::string& warning : idle_parameter_warnings(results_))
      recorder_->warn(std::move(warning));
  }
  if (!times_) return end();
  final_round_.emplace(pipeline_, *recorder_, scheduler_->take_leaders(), setup_.options.compare,
                       plan_.final_round_s);
  phase_ = Phase::final_round;
}

void SearchRun::summarise() {
  if (const Summariser& function = instance().problem().host.summarise)
    results_.remarks = function(results_);
}

void SearchRun::end() {
  phase_ = Phase::over;
  if (times_) {
    results_.run.problem_hash = problem_hash(fingerprint_, pipeline_.included_files());
    results_.run.evidence.included_files = hashes_of(pipeline_.included_files());
  }
  pipeline_.release();
  session_.release();
  results_.wall_s = seconds_since(setup_.start);
  std::ranges::transform(pipeline_.trace().totals(), earlier_seconds_, results_.seconds.begin(),
                         std::minus());
  // The journal's lock must go even where the caller keeps this search.
  try {
    conclude(results_, setup_.options, observers_);
  } catch (...) {
    journal_.reset();
    throw;
  }
  journal_.reset();
}

std::vector<DeviceWorker*> pointers_to(const DeviceWorkers& workers) {
  std::vector<DeviceWorker*> pointers;
  pointers.reserve(workers.size());
  for (const auto& worker : workers) pointers.push_back(worker.get());
  return pointers;
}

std::unique_ptr<SearchRun> start_tuning(const std::shared_ptr<SessionState>& session,
                                        const ValidatedProblem& problem, Options options,
                                        SeriesContext series) {
  const Clock::time_point start = Clock::now();
  if (problem.host.compiler && !problem.call)
    throw InputError(problem.name + ": only a launcher takes an ExternalCompiler");
  options = with_objectives_of(problem, std::move(options));
  check_options(options);
  check_objectives(options);
  const ChosenDevices& devices = session->devices(options.stop);
  if (problem.host.callback && (devices.workers.size() > 1 || session->cluster().is_job()))
    throw option_error("SessionOptions::devices",
                       "a DeviceCallback serves one device of this process");
  add_inherited_winners(problem, devices.target, series.finished, options);
  auto instance = std::make_shared<const Instance>(problem, options, devices.target);
  require_configurations(*instance);
  check_metrics(options, *instance);
  return std::make_unique<SearchRun>(session, RunSetup{.instance = std::move(instance),
                                                       .options = std::move(options),
                                                       .devices = pointers_to(devices.workers),
                                                       .series = std::move(series),
                                                       .start = start});
}

}  // namespace hiptune
