#include "strategies/strategy.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "strategies/model_search.hpp"
#include "strategies/unseen.hpp"

namespace hiptune {
namespace {

struct EffortPlan {
  /// A space up to this size is searched whole.
  double small_space;
  /// Only a guard against kernels or compiles that take very long.
  double most_seconds;
  double final_round_s;
};

/// In the order of Effort.
constexpr std::array<EffortPlan, 3> kEffortPlans{
    {{.small_space = 50, .most_seconds = 60, .final_round_s = 0.1},
     {.small_space = 500, .most_seconds = 300, .final_round_s = 0.3},
     {.small_space = 500, .most_seconds = 1800, .final_round_s = 1}}};

EffortPlan plan_of_effort(const SearchOptions& options) {
  EffortPlan plan = kEffortPlans.at(static_cast<std::size_t>(options.effort));
  if (options.is_one_of_many && options.is_follow_up && options.effort == Effort::normal)
    plan.small_space = 2 * kEffortPlans[0].small_space;
  return plan;
}

/// Takes no notice of the times.
class BlindSearch : public Strategy {
 public:
  BlindSearch(const Space& space, std::optional<Random> random) : unseen_(space), random_(random) {}

  std::vector<Config> ask(std::size_t count) override {
    std::vector<Config> batch;
    while (batch.size() < count) {
      std::optional<Config> config = random_ ? unseen_.any(*random_) : unseen_.first();
      if (!config) break;
      unseen_.remove(*config);
      batch.push_back(std::move(*config));
    }
    return batch;
  }

  void tell(const Config& config, const Trial& /*trial*/) override { unseen_.remove(config); }

 private:
  Unseen unseen_;
  std::optional<Random> random_;
};

/// Tries given configurations, and then leaves it to another strategy.
class LedSearch : public Strategy {
 public:
  LedSearch(const Space& space, const std::vector<Assignment>& first,
            std::unique_ptr<Strategy> rest)
      : rest_(std::move(rest)) {
    for (const Assignment& parameters : first) {
      if (std::optional<Config> config = space.find(parameters))
        waiting_.push_back(std::move(*config));
    }
  }

  std::vector<Config> ask(std::size_t count) override {
    std::vector<Config> batch;
    while (batch.size() < count) {
      if (waiting_.empty())
        std::ranges::move(rest_->ask(count - batch.size()), std::back_inserter(waiting_));
      if (waiting_.empty()) break;
      if (seen_.insert(waiting_.front()).second) {
        batch.push_back(waiting_.front());
        rest_->expect(waiting_.front());
      }
      waiting_.pop_front();
    }
    return batch;
  }

  void tell(const Config& config, const Trial& trial) override {
    seen_.insert(config);
    rest_->tell(config, trial);
  }

  bool converged(std::size_t pending) const override { return rest_->converged(pending); }

 private:
  std::unique_ptr<Strategy> rest_;
  std::deque<Config> waiting_;
  std::set<Config> seen_;
};

std::unique_ptr<Strategy> plain_strategy(StrategyKind kind, const Space& space,
                                         const SearchOptions& options) {
  if (kind == StrategyKind::exhaustive) return std::make_unique<BlindSearch>(space, std::nullopt);
  if (kind == StrategyKind::random)
    return std::make_unique<BlindSearch>(space, Random(options.seed));
  return make_model_search(space, options);
}

}  // namespace

SearchOptions search_options(const Options& options) {
  return {.strategy = options.strategy,
          .budget = options.budget,
          .time_limit_s = options.time_limit_s,
          .seed = options.seed,
          .warm_start = options.warm_start,
          .fraction = options.fraction,
          .objective = options.objective,
          .effort = options.effort};
}

SearchPlan plan_search(const SearchOptions& options, const Space& space) {
  SearchPlan plan{options.strategy, options.budget, options.time_limit_s, false, space.size()};
  if (options.fraction) {
    constexpr double kLargestBudget = 1e18;
    plan.budget = std::min(plan.budget.value_or(SIZE_MAX),
                           static_cast<std::size_t>(
                               std::clamp(space.size() / *options.fraction, 1.0, kLargestBudget)));
  }
  if (!plan.budget && !plan.time_limit_s && plan.strategy != StrategyKind::exhaustive) {
    const EffortPlan effort = plan_of_effort(options);
    plan.final_round_s = effort.final_round_s;
    if (space.size() > effort.small_space) {
      plan.stops_when_converged = plan.strategy != StrategyKind::random;
      plan.time_limit_s = plan.stops_when_converged ? effort.most_seconds : options.default_seconds;
    }
  }
  constexpr double kFollowUpRoundSeconds = 0.03;
  if (options.is_follow_up && options.effort != Effort::thorough)
    plan.final_round_s = kFollowUpRoundSeconds;
  if (plan.budget) plan.most_trials = std::min(space.size(), static_cast<double>(*plan.budget));
  if (plan.strategy == StrategyKind::automatic)
    plan.strategy = plan.covers(space) ? StrategyKind::exhaustive : StrategyKind::model;
  return plan;
}

std::unique_ptr<Strategy> make_strategy(StrategyKind kind, const Space& space,
                                        const SearchOptions& options) {
  std::unique_ptr<Strategy> plain = plain_strategy(kind, space, options);
  return options.first.empty()
             ? std::move(plain)
             : std::make_unique<LedSearch>(space, options.first, std::move(plain));
}

}  // namespace hiptune
