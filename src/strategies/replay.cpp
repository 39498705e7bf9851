#include "strategies/replay.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "support/clock.hpp"

namespace hiptune {
namespace {

/// Numbers by size, then texts by alphabet: the order of the rows must tell a strategy nothing.
bool comes_before(const Value& a, const Value& b) {
  if (a.is_number() != b.is_number()) return a.is_number();
  if (a.is_integer() && b.is_integer()) return a.integer() < b.integer();
  return a.is_number() ? a.number() < b.number() : a.display() < b.display();
}

}  // namespace

Replay::Replay(std::vector<Trial> recording)
    : recording_(std::move(recording)), space_(make_space()) {}

Space Replay::make_space() {
  std::vector<Parameter> parameters;
  std::vector<Config> configs(recording_.size());
  for (std::size_t column = 0; column < recording_[0].parameters.size(); ++column) {
    Value::List values;
    for (const Trial& trial : recording_) values.push_back(trial.parameters[column].second);
    std::sort(values.begin(), values.end(), comes_before);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    const std::string& name = recording_[0].parameters[column].first;
    if (values.size() > kMaxParameterValues) {
      throw InputError(fmt::format("{} has more than {} values", name, kMaxParameterValues));
    }
    for (std::size_t row = 0; row < recording_.size(); ++row) {
      const Value& value = recording_[row].parameters[column].second;
      configs[row].push_back(std::lower_bound(values.begin(), values.end(), value, comes_before) -
                             values.begin());
    }
    parameters.push_back({name, std::move(values)});
  }
  for (std::size_t row = 0; row < configs.size(); ++row) {
    if (!rows_.emplace(configs[row], row).second) {
      throw InputError(fmt::format("{} is recorded twice", describe(recording_[row].parameters)));
    }
  }
  return {std::move(parameters), std::move(configs)};
}

double Replay::optimum_ms() const {
  double optimum = HUGE_VAL;
  for (const Trial& trial : recording_)
    optimum = std::min(optimum, trial.time_ms().value_or(optimum));
  return optimum;
}

Results Replay::run(const SearchOptions& options, std::size_t in_flight, Observer& observer,
                    const std::stop_token& stop) const {
  const Clock::time_point start = Clock::now();
  const SearchPlan plan = plan_search(options, space_);
  const auto strategy = make_strategy(plan.strategy, space_, options);
  Results results;
  results.run = {.kind = RunKind::replay,
                 .name = "replay",
                 .precision = find_precision("32", {}),
                 .target = {.name = "a recording"},
                 .parameters = space_.parameters(),
                 .space_size = space_.size(),
                 .objective = options.objective,
                 .strategy = std::string(name_of(plan.strategy)),
                 .seed = options.seed,
                 .planned = plan.most_trials,
                 .effort = plan.stops_when_converged ? std::string(name_of(options.effort)) : ""};
  observer.on_start(results);
  const auto planned = static_cast<std::size_t>(plan.most_trials);
  results.stop_reason =
      plan.most_trials < space_.size() ? StopReason::budget : StopReason::exhausted;
  std::deque<Config> open;
  while (results.trials.size() < planned) {
    if (stop.stop_requested()) {
      results.stop_reason = StopReason::interrupted;
      break;
    }
    if (plan.stops_when_converged && strategy->converged(0)) {
      results.stop_reason = StopReason::converged;
      break;
    }
    const std::size_t room = std::min(in_flight, planned - results.trials.size()) - open.size();
    for (Config& config : strategy->ask(room)) open.push_back(std::move(config));
    results.trials.push_back(recording_[rows_.at(open.front())]);
    strategy->tell(open.front(), results.trials.back());
    open.pop_front();
    observer.on_trial(results);
  }
  results.wall_s = seconds_since(start);
  results.seconds[static_cast<std::size_t>(Activity::search)] = results.wall_s;
  return results;
}

}  // namespace hiptune
