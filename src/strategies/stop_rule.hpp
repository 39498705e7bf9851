// Decides when a search with no limit has found all that is worth waiting for.
#pragma once

#include <optional>
#include <vector>

#include "hiptune/options.hpp"

namespace hiptune {

/// A model's own expected improvement falls to nothing long before the search is done, so the rule
/// judges by the search's record. docs/search.md explains it.
class StopRule {
 public:
  /// The first `trusted_picks` trials follow runs on this same device, if there were any.
  StopRule(Effort effort, double space_size, std::size_t trusted_picks, bool is_one_of_many = false)
      : effort_(effort),
        space_size_(space_size),
        trusted_picks_(trusted_picks),
        is_one_of_many_(is_one_of_many) {}

  /// Takes each trial's cost, or nothing for a failure.
  void add(std::optional<double> cost);
  /// Takes the correlation between those runs' predictions and the costs so far.
  void set_prior_skill(double correlation) { prior_skill_ = correlation; }
  /// Counts `pending` further trials as if they had gained nothing.
  bool is_met(std::size_t pending = 0) const;

 private:
  /// Returns the logarithm of how far the best cost has fallen since it had this many trials.
  double gain_since(std::size_t trials) const;
  double fewest_trials() const;

  Effort effort_;
  double space_size_;
  std::size_t trusted_picks_;
  bool is_one_of_many_;
  double prior_skill_ = 1;
  /// Holds the best cost after each trial.
  std::vector<double> best_costs_;
};

}  // namespace hiptune
