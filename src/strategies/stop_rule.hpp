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
  StopRule(Effort effort, double space_size, std::size_t trusted_picks)
      : effort_(effort), space_size_(space_size), trusted_picks_(trusted_picks) {}

  /// Takes each trial's cost, or nothing for a failure.
  void add(std::optional<double> cost);
  bool is_met() const;

 private:
  /// Returns the logarithm of how far the best cost has fallen since it had this many trials.
  double gain_since(std::size_t trials) const;
  double fewest_trials() const;

  Effort effort_;
  double space_size_;
  std::size_t trusted_picks_;
  /// Holds the best cost after each trial.
  std::vector<double> best_costs_;
};

}  // namespace hiptune
