// The choices for one search of a problem.
#pragma once

#include <stop_token>

#include "hiptune/expression.hpp"
#include "hiptune/observer.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// `automatic` is exhaustive where the budget covers the space, and Bayesian optimisation (`model`)
/// elsewhere.
enum class StrategyKind { automatic, exhaustive, random, model };
template <>
inline constexpr std::array<std::string_view, 4> kNames<StrategyKind>{"auto", "exhaustive",
                                                                      "random", "model"};

/// Says how soon a search with no limit stops.
enum class Effort { quick, normal, thorough };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Effort>{"quick", "normal", "thorough"};

/// A further number for each trial that passed.
struct Metric {
  std::string name;
  /// May read the sizes, the parameters, the built-in metrics and earlier metrics.
  Expression value;
  /// Replaces `value`, and gets all that an expression may read.
  std::function<std::optional<double>(const Scope&)> function = {};
};

/// Says whose energy is measured, which takes about half a second each.
enum class EnergyOf { none, finalists, all };
template <>
inline constexpr std::array<std::string_view, 3> kNames<EnergyOf>{"none", "finalists", "all"};

struct Options {
  /// The default is 32 where the problem offers that, and else its first precision.
  std::optional<Precision> precision = {};
  /// Overrides of the problem's sizes and scalar arguments, as in {{"n", 4096}}.
  Assignment sizes = {};
  Assignment scalars = {};
  /// Each of these replaces a parameter's values, by one value or a list.
  Assignment parameter_values = {};
  /// Adds a limit on the mean squared error of each result.
  std::optional<double> max_l2_norm = {};
  /// The fresh data of the checks comes from this seed. By default it is new in each run.
  std::optional<std::uint64_t> data_seed = {};

  StrategyKind strategy = StrategyKind::automatic;
  /// The search tries at most this many configurations.
  std::optional<std::size_t> budget = {};
  /// As in CLBlast, this gives a budget of one configuration in so many.
  std::optional<double> fraction = {};
  std::optional<double> time_limit_s = {};
  std::uint64_t seed = 0;
  /// Runs at other sizes or on other devices tell the model where to look first.
  std::vector<Recording> warm_start = {};
  std::vector<Metric> metrics = {};
  Objective objective = {};

  CompilerKind compiler = CompilerKind::automatic;
  TimingMethod timing = {};
  /// Limits one launch. Without it, the limit follows the times seen.
  std::optional<double> launch_timeout_s = {};
  /// Times the vendor's library beside the finalists.
  bool compare = false;

  /// Names the results file, which gets a journal beside it. A sweep takes this as its folder.
  /// Without it, a Session writes no file but its compile cache.
  std::optional<std::filesystem::path> output = {};
  /// Ignores the journal of an unfinished run.
  bool fresh = false;

  /// The observers must outlive the search.
  std::vector<Observer*> observers = {};
  /// A request on this ends the search with what it has. Any thread may make it.
  std::stop_token stop = {};

  /// How long a search without limits runs. Ignored if `budget` or `time_limit_s` is set.
  Effort effort = Effort::normal;
  /// The model starts from what these databases know of the kernel, at any size and on any device.
  /// For a built-in tuner on a GPU, it also reads the database that comes with hiptune.
  std::vector<std::filesystem::path> databases = {};
  /// Disables warm starts from databases.
  bool without_priors = false;
  /// These inputs and inouts start with this data at the tuned size, as a snapshot of real
  /// arguments.
  std::map<std::string, Data> contents = {};
  /// The results show the Pareto front of `objective` and this one, which ranks nothing.
  std::optional<Objective> second_objective = {};
  /// Makes the two objectives replace the problem's, even where they are the defaults.
  bool overrides_objectives = false;
  /// An objective or a metric that needs energy raises this as far as it must.
  EnergyOf energy = EnergyOf::none;
  /// Unless this is empty, the space has only these configurations. Each gives the index of one
  /// value for each parameter.
  std::vector<std::vector<std::size_t>> configurations = {};
  /// If false, the results of a problem that has no reference are compared with nothing.
  bool compares_with_baseline = true;
};

}  // namespace hiptune
