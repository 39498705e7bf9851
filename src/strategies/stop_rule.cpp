#include "strategies/stop_rule.hpp"

#include <algorithm>
#include <cmath>

namespace hiptune {

void StopRule::add(std::optional<double> cost) {
  const double best = best_costs_.empty() ? HUGE_VAL : best_costs_.back();
  best_costs_.push_back(std::min(best, cost.value_or(HUGE_VAL)));
}

double StopRule::gain_since(std::size_t trials) const {
  if (trials == 0) return HUGE_VAL;
  return std::log(best_costs_[std::min(trials, best_costs_.size()) - 1] / best_costs_.back());
}

/// Early in a search, a long run of trials without gain is common, and longer in a larger space.
double StopRule::fewest_trials() const {
  constexpr double kLargestCubeRoot = 28;
  const double per_cube_root = effort_ == Effort::quick ? 4 : 10;
  const double usual = per_cube_root * std::min(std::cbrt(space_size_), kLargestCubeRoot);
  if (trusted_picks_ == 0 || best_costs_.size() < trusted_picks_) return usual;
  // The less the search has gained over what was known, the less is left to find.
  constexpr double kSharePerGain = 5;
  // A start that predicts badly may also have missed the best region, where no gain would show it.
  const double doubt = std::max(0.0, 0.8 - prior_skill_);
  const double share = (is_one_of_many_ ? 0.05 + 0.4 * doubt : 0.2 + doubt) +
                       kSharePerGain * gain_since(trusted_picks_);
  return std::min(usual, static_cast<double>(trusted_picks_) + share * usual);
}

bool StopRule::is_met(std::size_t pending) const {
  const std::size_t trials = best_costs_.size() + pending;
  if (best_costs_.empty() || std::isinf(best_costs_.back())) return false;
  if (effort_ == Effort::thorough) {
    constexpr std::size_t kLeastPatience = 600;
    constexpr double kWorthwhileGain = 0.005;
    return trials > kLeastPatience &&
           gain_since(std::min(trials / 2, trials - kLeastPatience)) < kWorthwhileGain;
  }
  // The last third of the search stands for what as many further trials would gain.
  const double worthwhile_gain = effort_ == Effort::quick ? 0.02 : 0.01;
  return static_cast<double>(trials) >= fewest_trials() &&
         gain_since(2 * trials / 3) < worthwhile_gain;
}

}  // namespace hiptune
