#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "problem/space.hpp"
#include "results/recording.hpp"

namespace hiptune {

enum class StrategyKind { automatic, exhaustive, random, model };
template <>
inline constexpr std::array<std::string_view, 4> kNames<StrategyKind>{"auto", "exhaustive",
                                                                      "random", "model"};

/// Chooses what to try. It is asked again before earlier answers are in, and it may be told of
/// configurations that it never chose, as when a run resumes. It offers none twice.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Fewer than `count` only where the space has no more.
  virtual std::vector<Config> ask(std::size_t count) = 0;
  /// A trial with no time is a failure.
  virtual void tell(const Config& config, const Trial& trial) = 0;
  /// Whether more search is unlikely to pay.
  virtual bool converged() const { return false; }
};

struct SearchOptions {
  StrategyKind strategy = StrategyKind::automatic;
  std::optional<std::size_t> budget;
  std::optional<double> time_limit_s;
  std::uint64_t seed = 0;
  /// Runs at another size or on another device.
  std::vector<Recording> priors;
  /// CLBlast's divisor: a budget of one configuration in this many.
  std::optional<double> fraction;
  /// To be tried before all others, where the space has them.
  std::vector<Assignment> first;
  /// How long a large space is searched where no limit is given.
  double default_seconds = 30;
};

/// The options with their defaults settled for one space.
struct SearchPlan {
  StrategyKind strategy = StrategyKind::exhaustive;
  std::optional<std::size_t> budget;
  std::optional<double> time_limit_s;
  bool stops_when_converged = false;
  /// The most trials that the search can have.
  double most_trials = 0;

  bool covers(const Space& space) const { return !time_limit_s && most_trials == space.size(); }
};

SearchPlan plan_search(const SearchOptions& options, const Space& space);

std::unique_ptr<Strategy> make_strategy(StrategyKind kind, const Space& space,
                                        const SearchOptions& options);

}  // namespace hiptune
