#include "strategies/warm_start.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <set>

#include "strategies/scores.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kBestConfigsPerRun = 200;
constexpr std::size_t kBestOfRun = 100;
constexpr std::size_t kOthersOfRun = 150;

/// Returns the value's place or, for a number that this space lacks, that of the nearest.
std::optional<std::uint16_t> place_of(const Value& value, const Value::List& values) {
  const auto gap = [&](const Value& other) {
    if (value.is_number() && other.is_number()) return std::abs(value.number() - other.number());
    return value == other ? 0 : HUGE_VAL;
  };
  const auto nearest = std::ranges::min_element(values, {}, gap);
  return gap(*nearest) == HUGE_VAL ? std::nullopt
                                   : std::optional<std::uint16_t>(nearest - values.begin());
}

/// Returns each configuration once, with its best score, best first.
std::vector<std::pair<float, Config>> ranked_in(const Recording& recording,
                                                const Objective& objective,
                                                const std::vector<Parameter>& parameters) {
  const Assignment& first = recording.trials.front().parameters;
  std::vector<std::size_t> columns;
  for (const Parameter& parameter : parameters) {
    columns.push_back(std::ranges::find(first, parameter.name, &Assignment::value_type::first) -
                      first.begin());
    if (columns.back() == first.size()) {
      throw InputError(fmt::format("{}: it has no parameter {}, so it is of another problem",
                                   recording.file, parameter.name));
    }
  }
  std::map<Config, std::optional<double>> best;
  for (const Trial& trial : recording.trials) {
    Config config;
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      if (auto place = place_of(trial.parameters[columns[p]].second, parameters[p].values))
        config.push_back(*place);
    }
    if (config.size() < parameters.size()) continue;
    std::optional<double>& least = best[config];
    if (const auto cost = objective.cost(trial); cost && *cost < least.value_or(HUGE_VAL))
      least = cost;
  }
  std::vector<std::optional<double>> costs;
  costs.reserve(best.size());
  for (const auto& entry : best) costs.push_back(entry.second);
  const std::vector<float> scores = scores_of(costs);
  std::vector<std::pair<float, Config>> ranked;
  ranked.reserve(best.size());
  for (const auto& entry : best) ranked.emplace_back(scores[ranked.size()], entry.first);
  std::sort(ranked.begin(), ranked.end());
  return ranked;
}

}  // namespace

WarmStart::WarmStart(const std::vector<Recording>& recordings, const Objective& objective,
                     const std::vector<Parameter>& parameters, const Features& features) {
  std::set<Config> leaders;
  for (const Recording& recording : recordings) {
    const std::vector<std::pair<float, Config>> ranked =
        ranked_in(recording, objective, parameters);
    if (ranked.empty()) continue;
    runs_.push_back(learn(ranked, features));
    total_weight_ += runs_.back().weight = static_cast<float>(recording.weight);
    for (std::size_t rank = 0; rank < std::min(ranked.size(), kBestConfigsPerRun); ++rank)
      leaders.insert(ranked[rank].second);
  }
  // One run's winner is often slow elsewhere, so what does well in all of them comes first.
  const std::vector<Config> configs(leaders.begin(), leaders.end());
  const Eigen::ArrayXf pooled = of(configs, features.of(configs));
  std::multimap<float, Config> by_score;
  for (Eigen::Index i = 0; i < pooled.size(); ++i) by_score.emplace(pooled[i], configs[i]);
  for (auto& entry : by_score) best_configs_.push_back(std::move(entry.second));
}

WarmStart::Run WarmStart::learn(const std::vector<std::pair<float, Config>>& ranked,
                                const Features& features) {
  Run run{{}, Covariance(features.expected_log_weights()), {}, {}};
  std::vector<Config> configs;
  std::vector<double> scores;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    run.scores.emplace(ranked[rank].second, ranked[rank].first);
    if (rank >= kBestOfRun && rank % (ranked.size() / kOthersOfRun + 1) != 0) continue;
    configs.push_back(ranked[rank].second);
    scores.push_back(ranked[rank].first);
  }
  run.samples = {features.of(configs), Eigen::ArrayXf::Zero(std::ssize(configs))};
  const Eigen::Map<Eigen::VectorXd> observed(scores.data(), std::ssize(scores));
  run.covariance.fit(run.samples, observed);
  Eigen::MatrixXf matrix = run.covariance.between(run.samples, run.samples);
  matrix.diagonal().array() += run.covariance.noise();
  run.coefficients = matrix.llt().solve(observed.cast<float>());
  return run;
}

Eigen::ArrayXf WarmStart::of(const std::vector<Config>& configs, const FeatureRows& rows) const {
  Eigen::ArrayXf scores = Eigen::ArrayXf::Zero(rows.rows());
  if (runs_.empty()) return scores;
  // A search asks for much the same candidates whenever it rebuilds its model.
  constexpr std::size_t kMostRemembered = 1 << 16;
  if (remembered_.size() > kMostRemembered) remembered_.clear();
  std::vector<Eigen::Index> places;
  std::vector<Config> unknown;
  for (Eigen::Index i = 0; i < scores.size(); ++i) {
    if (const auto known = remembered_.find(configs[i]); known != remembered_.end()) {
      scores[i] = known->second;
    } else {
      places.push_back(i);
      unknown.push_back(configs[i]);
    }
  }
  if (unknown.empty()) return scores;
  FeatureRows unknown_rows(std::ssize(places), rows.cols());
  for (Eigen::Index i = 0; i < unknown_rows.rows(); ++i) unknown_rows.row(i) = rows.row(places[i]);
  const Eigen::ArrayXf fresh = predicted(unknown, unknown_rows);
  for (Eigen::Index i = 0; i < fresh.size(); ++i)
    scores[places[i]] = remembered_[unknown[i]] = fresh[i];
  return scores;
}

Eigen::ArrayXf WarmStart::predicted(const std::vector<Config>& configs,
                                    const FeatureRows& rows) const {
  const Points plain{rows, Eigen::ArrayXf::Zero(rows.rows())};
  Eigen::ArrayXf mean = plain.prior_scores;
  for (const Run& run : runs_) {
    Eigen::ArrayXf own = run.covariance.between(plain, run.samples) * run.coefficients;
    for (Eigen::Index i = 0; i < own.size(); ++i) {
      if (const auto found = run.scores.find(configs[i]); found != run.scores.end())
        own[i] = found->second;
    }
    mean += own * (run.weight / total_weight_);
  }
  return mean;
}

}  // namespace hiptune
