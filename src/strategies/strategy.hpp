// The interface behind which configurations are chosen, and the plan of a search.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hiptune/options.hpp"
#include "problem/space/space.hpp"
#include "support/enum_names.hpp"

namespace hiptune {

/// Chooses what to try. It is asked again before earlier answers are in, and it may be told of
/// configurations that it never chose, as when a run resumes. It offers none twice.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Returns fewer than `count` only where the space has no more.
  virtual std::vector<Config> ask(std::size_t count) = 0;
  /// Says that a configuration which it did not choose is in flight.
  virtual void expect(const Config& /*config*/) {}
  /// A trial to which the objective gives no cost is a failure.
  virtual void tell(const Config& config, const Trial& trial) = 0;
  /// Returns whether more search is unlikely to pay, once `pending` more trials have gained
  /// nothing.
  virtual bool converged(std::size_t /*pending*/) const { return false; }
};

struct SearchOptions {
  StrategyKind strategy = StrategyKind::automatic;
  std::optional<std::size_t> budget;
  std::optional<double> time_limit_s;
  std::uint64_t seed = 0;
  /// Runs at another size or on another device.
  std::vector<Recording> warm_start;
  /// As in CLBlast, this gives a budget of one configuration in so many.
  std::optional<double> fraction;
  /// Tried before all others, where the space has them.
  std::vector<Assignment> first;
  /// A random search, which cannot tell when it is done, runs for this long where it has no limit.
  double default_seconds = 30;
  Objective objective;
  Effort effort = Effort::normal;
  /// Set if the warm start has runs at a similar size on this kind of device.
  bool knows_this_device = false;
  /// Set in a sweep of many shapes, whose time must be shared.
  bool is_one_of_many = false;
  /// Set if the same code has been through a final round on this device, at another size.
  bool is_follow_up = false;
  /// Configurations that are in the compile cache, and so cost little to try.
  std::vector<Config> compiled;
};

/// Returns the part of the options that a strategy needs.
SearchOptions search_options(const Options& options);

/// The options with their defaults settled for one space.
struct SearchPlan {
  StrategyKind strategy = StrategyKind::exhaustive;
  std::optional<std::size_t> budget;
  std::optional<double> time_limit_s;
  bool stops_when_converged = false;
  /// The search can have at most this many trials.
  double most_trials = 0;
  /// The finalists take turns for this long, or longer if they need it for their fewest samples.
  double final_round_s = 1;
  /// The search picks no more than it needs to converge, and abandons no compile.
  bool awaits_all_picks = false;

  bool covers(const Space& space) const { return !time_limit_s && most_trials == space.size(); }
};

SearchPlan plan_search(const SearchOptions& options, const Space& space);

std::unique_ptr<Strategy> make_strategy(StrategyKind kind, const Space& space,
                                        const SearchOptions& options);

}  // namespace hiptune
