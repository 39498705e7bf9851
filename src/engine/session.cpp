#include "hiptune/session.hpp"

#include <cstdlib>

#include "engine/conclusion.hpp"
#include "engine/metrics.hpp"
#include "engine/option_checks.hpp"
#include "engine/sanitize.hpp"
#include "engine/search_run.hpp"
#include "results/results_file.hpp"
#include "strategies/replay.hpp"
#include "workers/relay.hpp"

namespace hiptune {

MpiJob::MpiJob() : transport_(join_mpi_job()) {
  if (transport_->rank() == 0) cluster_ = std::make_shared<Cluster>(std::move(transport_));
}

MpiJob::~MpiJob() = default;

void MpiJob::serve(const std::stop_token& stop) {
  if (is_coordinator()) throw Error("MpiJob::serve() is for the ranks other than 0");
  relay(*transport_, stop);
}

std::optional<Path> default_cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "hiptune"}, {"HOME", ".cache/hiptune"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return Path(value) / below;
  }
  return std::nullopt;
}

Search::Search(std::unique_ptr<SearchRun> run) : run_(std::move(run)) {}
Search::Search(Search&&) noexcept = default;
Search& Search::operator=(Search&&) noexcept = default;
Search::~Search() = default;

bool Search::poll(std::chrono::duration<double> duration) { return run_->poll(duration.count()); }
void Search::cancel() { run_->cancel(); }
const Results& Search::results() const { return run_->results(); }
Results Search::finish() { return run_->finish(); }

Session::Session(SessionOptions options) {
  check_options(options);
  auto cluster = options.job != nullptr ? options.job->cluster_ : std::make_shared<Cluster>();
  state_ = std::make_shared<SessionState>(std::move(options), std::move(cluster));
}

const Target& Session::target(const std::stop_token& stop) { return state_->devices(stop).target; }

Search Session::start(const Problem& problem, Options options) {
  return Search(start_tuning(state_, validate(problem.definition()), std::move(options)));
}

Results Session::check(const Problem& problem, Options options,
                       const std::optional<Target>& target) {
  const Clock::time_point start = Clock::now();
  check_options(options);
  ValidatedProblem validated = validate(problem.definition());
  auto instance = std::make_shared<const Instance>(std::move(validated), options,
                                                   target ? *target : this->target(options.stop));
  require_configurations(*instance);
  return SearchRun(state_,
                   {.instance = std::move(instance), .options = std::move(options), .start = start})
      .finish();
}

Results Session::sanitize(const Problem& problem, const Options& options) {
  check_options(options);
  return run_sanitizer(state_, validate(problem.definition()), options);
}

SpaceCount Session::count(const Problem& problem, const Options& options,
                          const std::optional<Target>& target) {
  check_options(options);
  ValidatedProblem validated = validate(problem.definition(), Needed::space);
  const Instance instance(std::move(validated), options,
                          target ? *target : this->target(options.stop));
  const Space& space = instance.space();
  const std::optional<double> exact = space.count(options.stop);
  return {.target = instance.target(),
          .parameters = space.parameters(),
          .combinations = space.cartesian_size(),
          .valid = exact.value_or(space.size()),
          .estimated = !exact,
          .culprits = space.culprits()};
}

void Session::close_trace() { state_->trace().close(); }

Path default_results_path(const Problem& problem, const Options& options) {
  const ProblemDefinition& definition = problem.definition();
  return results_file_name(definition.name, choose_precision(definition, options.precision));
}

Results replay(Recording recording, const Options& options, std::size_t in_flight) {
  check_options(options);
  check_objectives(options);
  if (recording.trials.empty() || in_flight == 0)
    throw InputError("a replay needs at least one trial, and at least one in flight");
  if (options.output) require_replaceable(*options.output, FileKind::results);
  if (!options.metrics.empty()) {
    for (Trial& trial : recording.trials) compute_metrics(options.metrics, {}, trial);
  }
  ObserverList observers(options.observers);
  Results results = Replay(std::move(recording.trials))
                        .run(search_options(options), in_flight, observers, options.stop);
  results.run.second_objective = options.second_objective;
  conclude(results, options, observers);
  return results;
}

}  // namespace hiptune
