#include "strategies/stop_rule.hpp"

#include <algorithm>
#include <cmath>

namespace hiptune {

void StopRule::add(std::optional<double> cost) {
  const double best = best_costs_.empty() ? HUGE_VAL : best_costs_.back();
  best_costs_.push_back(std::min(best, cost.value_or(HUGE_VAL)));
}

double StopRule::gain_since(std::size_t trials) const {
  return trials == 0 ? HUGE_VAL : std::log(best_costs_[trials - 1] / best_costs_.back());
}

/// Early in a search, a long run of trials without gain is common, and longer in a larger space.
double StopRule::fewest_trials() const {
  constexpr double kLargestCubeRoot = 28;
  const double per_cube_root = effort_ == Effort::quick ? 4 : 10;
  const double usual = per_cube_root * std::min(std::cbrt(space_size_), kLargestCubeRoot);
  if (trusted_picks_ == 0 || best_costs_.size() < trusted_picks_) return usual;
  // The less the search has gained over what was known, the less is left to find.
  constexpr double kLeastShare = 0.2;
  constexpr double kSharePerGain = 5;
  const double share = kLeastShare + kSharePerGain * gain_since(trusted_picks_);
  return std::min(usual, static_cast<double>(trusted_picks_) + share * usual);
}

bool StopRule::is_met() const {
  const std::size_t trials = best_costs_.size();
  if (trials == 0 || std::isinf(best_costs_.back())) return false;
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
