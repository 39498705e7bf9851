#include "strategies/model_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "strategies/posterior.hpp"
#include "strategies/scores.hpp"
#include "strategies/stop_rule.hpp"
#include "strategies/unseen.hpp"
#include "strategies/warm_start.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kFirstPicks = 10;
constexpr std::size_t kFewestAnswers = 5;
constexpr std::size_t kRandomCandidates = 3000;
/// One shape of many has little time, and the earlier shapes supply most of its candidates.
constexpr std::size_t kFewRandomCandidates = 400;
constexpr std::size_t kLeaders = 3;
constexpr std::size_t kPicksPerLocalPick = 3;
/// By then chance has tried every value that is not rare.
constexpr std::size_t kPicksBeforeRareValues = 64;
constexpr std::size_t kRarePicksPerRebuild = 4;
constexpr std::size_t kMostValuesAllTried = 8;
constexpr double kRefitGrowth = 1.3;
/// Bounds on the model's samples keep a pick's cost the same however long the search.
constexpr std::size_t kBestSamples = 160;
constexpr std::size_t kOtherSamples = 96;
constexpr std::size_t kMostOpenSamples = 128;
constexpr std::size_t kPicksBetweenRebuilds = 64;
constexpr std::size_t kMostNeighboursAlong = 32;
constexpr std::size_t kFirstPicksPerRandomPick = 4;
/// Later picks crowd around the best, where no prior tells them apart.
constexpr std::size_t kMostTrialsForSkill = 64;
/// Compiles run side by side, so code that is there already saves less than its compile's time.
constexpr float kCostOfCompiled = 0.1F;

float expected_improvement(float gain, float deviation) {
  const float z = gain / deviation;
  const float density =
      std::exp(-z * z / 2) * std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  return gain * std::erfc(-z / std::numbers::sqrt2_v<float>) / 2 + deviation * density;
}

int differences(const Config& a, const Config& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to());
}

class ModelSearch : public Strategy {
 public:
  ModelSearch(const Space& space, const SearchOptions& options)
      : space_(space),
        unseen_(space),
        random_(options.seed),
        features_(space.parameters()),
        objective_(options.objective),
        warm_start_(options.warm_start, objective_, space.parameters(), features_),
        covariance_(features_.expected_log_weights()),
        compiled_(options.compiled.begin(), options.compiled.end()),
        random_candidates_(options.is_one_of_many && options.knows_this_device &&
                                   options.effort != Effort::thorough
                               ? kFewRandomCandidates
                               : kRandomCandidates),
        stop_rule_(options.effort, space.size(),
                   options.knows_this_device ? options.first.size() + kFirstPicks : 0,
                   options.is_one_of_many) {}

  std::vector<Config> ask(std::size_t count) override {
    std::vector<Config> batch;
    while (batch.size() < count) {
      const bool informed =
          unseen_.seen() >= kFirstPicks && told_.size() >= kFewestAnswers && !leaders_.empty();
      std::optional<Config> config = informed ? modelled_pick() : first_pick();
      if (!config) break;
      note_open(*config);
      batch.push_back(std::move(*config));
    }
    return batch;
  }

  void expect(const Config& config) override {
    if (!unseen_.contains(config)) return;
    note_open(config);
    posterior_.reset();
  }

  void tell(const Config& config, const Trial& trial) override {
    const std::optional<double> cost = objective_.cost(trial);
    if (unseen_.remove(config)) posterior_.reset();
    outlook_.reset();
    std::erase(open_, config);
    note_values(config);
    places_[config] = told_.size();
    told_.push_back(config);
    costs_.push_back(cost);
    // In seconds, so that the logarithms lie near the model's prior mean of zero.
    log_compile_times_.push_back(
        static_cast<float>(std::log(std::max(trial.compile_ms.value_or(1e3), 1.0) / 1e3)));
    stop_rule_.add(cost);
    if (told_.size() <= kMostTrialsForSkill) {
      prior_scores_.push_back(points_of({config}).prior_scores[0]);
      stop_rule_.set_prior_skill(prior_skill());
    }
    if (!cost) return;
    leaders_.emplace(*cost, config);
    if (leaders_.size() > kLeaders) leaders_.erase(std::prev(leaders_.end()));
  }

  bool converged(std::size_t pending) const override { return stop_rule_.is_met(pending); }

 private:
  /// What the answers so far say of each candidate. The picks of a batch share it.
  struct Outlook {
    Posterior::Belief score;
    Eigen::ArrayXf compile_seconds;
  };

  /// With a warm start, most picks are among the earlier runs' best, and unlike those before
  /// them. The others show whether it misleads.
  std::optional<Config> first_pick() {
    if ((unseen_.seen() + 1) % kFirstPicksPerRandomPick != 0) {
      for (const Config& config : warm_start_.best_configs()) {
        const auto near = [&](const Config& other) { return differences(config, other) < 2; };
        if (space_.contains(config) && std::ranges::none_of(told_, near) &&
            std::ranges::none_of(open_, near)) {
          return config;
        }
      }
    }
    return unseen_.any(random_);
  }

  std::optional<Config> modelled_pick() {
    const bool refit =
        static_cast<double>(told_.size()) >= kRefitGrowth * static_cast<double>(count_at_fit_);
    // With many in flight the answers lag anyway, and the picks must come faster.
    const std::size_t interval = std::clamp(open_.size(), kPicksBetweenRebuilds, kMostOpenSamples);
    if (refit || !posterior_ || picks_since_rebuild_ >= interval) rebuild(refit);
    for (const auto& leader : leaders_) {
      if (explored_.insert(leader.second).second) add_candidates(neighbours_of(leader.second));
    }
    if (!outlook_) outlook_ = present_outlook();
    const Eigen::ArrayXf promise = improvements_a_second();
    // A rugged space has steps that no model foresees, so some picks try the best one's neighbours.
    std::optional<Eigen::Index> choice;
    if (unseen_.seen() % kPicksPerLocalPick == 0) {
      choice = most_promising(promise, [&](const Config& config) {
        return differences(config, leaders_.begin()->second) == 1;
      });
    } else if (unseen_.seen() >= kPicksBeforeRareValues &&
               picks_since_rebuild_ < kRarePicksPerRebuild) {
      // A value that constraints make rare may stand for another kind of kernel.
      choice = most_promising(promise, [&](const Config& config) { return has_new_value(config); });
    }
    if (!choice) choice = most_promising(promise, [](const Config&) { return true; });
    if (!choice) {
      posterior_.reset();
      return unseen_.any(random_);
    }
    ++picks_since_rebuild_;
    posterior_->sample(*choice);
    outlook_->score.sample(*choice);
    taken_[*choice] = true;
    return samples_.emplace_back(candidates_[*choice]);
  }

  /// Returns the correlation of the scores that the warm start predicted with those that were
  /// measured.
  double prior_skill() const {
    const std::vector<float> scores = scores_of(costs_);
    const auto centred = [](const std::vector<float>& values) {
      const Eigen::Map<const Eigen::VectorXf> all(values.data(), std::ssize(values));
      return Eigen::VectorXf(all.array() - all.mean()).normalized();
    };
    return centred(scores).dot(centred(prior_scores_));
  }

  Outlook present_outlook() const {
    const std::vector<float> all_scores = scores_of(costs_);
    std::vector<std::optional<float>> scores(samples_.size());
    std::vector<std::optional<float>> log_compile_times(samples_.size());
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      const auto place = places_.find(samples_[i]);
      if (place == places_.end()) continue;
      scores[i] = all_scores[place->second];
      log_compile_times[i] = log_compile_times_[place->second];
    }
    return {posterior_->belief(scores),
            posterior_->belief(log_compile_times).mean.exp() *
                Eigen::Map<const Eigen::ArrayXf>(cost_factors_.data(), std::ssize(cost_factors_))};
  }

  Eigen::ArrayXf improvements_a_second() const {
    const Posterior::Belief& score = outlook_->score;
    return (score.best - score.mean)
               .binaryExpr(posterior_->deviations(score), &expected_improvement) /
           outlook_->compile_seconds;
  }

  void note_open(const Config& config) {
    unseen_.remove(config);
    open_.push_back(config);
    note_values(config);
  }

  void note_values(const Config& config) {
    for (std::size_t p = 0; p < config.size(); ++p) tried_values_.emplace(p, config[p]);
  }

  bool has_new_value(const Config& config) const {
    for (std::size_t p = 0; p < config.size(); ++p) {
      if (space_.parameters()[p].values.size() <= kMostValuesAllTried &&
          !tried_values_.contains({p, config[p]}))
        return true;
    }
    return false;
  }

  template <class Filter>
  std::optional<Eigen::Index> most_promising(const Eigen::ArrayXf& promise, Filter allowed) const {
    std::optional<Eigen::Index> choice;
    for (Eigen::Index i = 0; i < promise.size(); ++i) {
      if (taken_[i] || (choice && promise[i] <= promise[*choice])) continue;
      if (allowed(candidates_[i])) choice = i;
    }
    return choice;
  }

  Points points_of(const std::vector<Config>& configs) const {
    FeatureRows rows = features_.of(configs);
    Eigen::ArrayXf prior_scores = warm_start_.of(configs, rows);
    return {std::move(rows), std::move(prior_scores)};
  }

  /// The best, and of the others a few at random.
  std::vector<std::size_t> choose_samples(const std::vector<float>& scores) {
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    if (order.size() <= kBestSamples + kOtherSamples) return order;
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return scores[i]; });
    for (std::size_t i = kBestSamples; i < kBestSamples + kOtherSamples; ++i) {
      std::swap(order[i], order[i + random_below(random_, order.size() - i)]);
    }
    order.resize(kBestSamples + kOtherSamples);
    return order;
  }

  void rebuild(bool refit) {
    const std::vector<float> scores = scores_of(costs_);
    const std::vector<std::size_t> chosen = choose_samples(scores);
    samples_.clear();
    Eigen::VectorXd observed(chosen.size());
    for (const std::size_t i : chosen) {
      observed[std::ssize(samples_)] = scores[i];
      samples_.push_back(told_[i]);
    }
    if (refit) {
      covariance_.fit(points_of(samples_), observed);
      count_at_fit_ = told_.size();
    }
    samples_.insert(samples_.end(),
                    open_.end() - std::min<std::ptrdiff_t>(std::ssize(open_), kMostOpenSamples),
                    open_.end());
    posterior_.emplace(covariance_, points_of(samples_));
    picks_since_rebuild_ = 0;
    candidates_.clear();
    taken_.clear();
    cost_factors_.clear();
    pooled_.clear();
    explored_.clear();
    add_candidates(fresh_candidates());
  }

  /// Some from anywhere, and as many again that cross a leader with one from anywhere.
  std::vector<Config> fresh_candidates() {
    std::vector<Config> configs(compiled_.begin(), compiled_.end());
    std::ranges::copy_if(warm_start_.best_configs(), std::back_inserter(configs),
                         [&](const Config& config) { return space_.contains(config); });
    if (space_.listed() && space_.size() <= 1.5 * static_cast<double>(random_candidates_)) {
      for (auto config = space_.after({}); config; config = space_.after(config))
        configs.push_back(*config);
      return configs;
    }
    for (std::size_t draw = 0; draw < random_candidates_; ++draw) {
      std::optional<Config> config = space_.sample(random_);
      if (!config) break;
      configs.push_back(*config);
      const Config& leader =
          std::next(leaders_.begin(), static_cast<long>(draw % leaders_.size()))->second;
      for (std::size_t p = 0; p < leader.size(); ++p) {
        if (random_below(random_, 3) != 0) (*config)[p] = leader[p];
      }
      if (space_.contains(*config)) configs.push_back(std::move(*config));
    }
    return configs;
  }

  std::vector<Config> neighbours_of(const Config& centre) {
    std::vector<Config> neighbours;
    for (std::size_t p = 0; p < centre.size(); ++p) {
      const std::size_t values = space_.parameters()[p].values.size();
      const std::size_t span = std::min(values, kMostNeighboursAlong);
      const std::size_t first =
          std::min(centre[p] - std::min<std::size_t>(centre[p], span / 2), values - span);
      for (std::size_t value = first; value < first + span; ++value) {
        Config config = centre;
        config[p] = value;
        if (space_.contains(config)) neighbours.push_back(std::move(config));
      }
    }
    return neighbours;
  }

  void add_candidates(std::vector<Config> configs) {
    std::erase_if(configs, [&](const Config& config) {
      return !unseen_.contains(config) || !pooled_.insert(config).second;
    });
    posterior_->add_candidates(points_of(configs));
    candidates_.insert(candidates_.end(), configs.begin(), configs.end());
    for (const Config& config : configs)
      cost_factors_.push_back(compiled_.contains(config) ? kCostOfCompiled : 1);
    taken_.resize(candidates_.size());
    outlook_.reset();
  }

  const Space& space_;
  Unseen unseen_;
  Random random_;
  Features features_;
  Objective objective_;
  WarmStart warm_start_;
  Covariance covariance_;
  std::set<Config> compiled_;
  std::size_t random_candidates_;
  StopRule stop_rule_;

  // What has been asked and told.
  std::vector<Config> open_;
  std::vector<Config> told_;
  std::vector<std::optional<double>> costs_;
  std::vector<float> log_compile_times_;
  std::vector<float> prior_scores_;
  std::map<Config, std::size_t> places_;
  std::set<std::pair<std::size_t, std::size_t>> tried_values_;
  std::multimap<double, Config> leaders_;
  std::size_t count_at_fit_ = 0;

  // The model since its last rebuild.
  std::optional<Posterior> posterior_;
  std::optional<Outlook> outlook_;
  std::vector<Config> samples_;
  std::vector<Config> candidates_;
  std::vector<bool> taken_;
  std::vector<float> cost_factors_;
  std::set<Config> pooled_;
  std::set<Config> explored_;
  std::size_t picks_since_rebuild_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_model_search(const Space& space, const SearchOptions& options) {
  return std::make_unique<ModelSearch>(space, options);
}

}  // namespace hiptune
