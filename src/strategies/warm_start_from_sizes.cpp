#include "strategies/warm_start_from_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace hiptune {
namespace {

constexpr std::size_t kSizesRemembered = 3;
/// So many of the nearest sizes have their winners tried, and their code counted as compiled.
constexpr std::size_t kSizesWithWinners = 16;
constexpr std::size_t kFastestRemembered = 8;
constexpr int kRememberedOfAShape = 2;
constexpr std::size_t kMostRemembered = 16;
constexpr double kFurthestBehind = 1.5;

/// Returns the best configurations, and the best of each shape of launch, since at another size
/// another grid fits the device best.
std::vector<Assignment> worth_another_try(const Results& results, const Instance& instance) {
  const Objective& objective = results.run.objective;
  const double best = objective.cost(results.winner().value()).value_or(HUGE_VAL);
  std::vector<Assignment> chosen;
  std::map<std::vector<Extent>, int> counts;
  for (const std::size_t index : results.winner_first()) {
    const Trial& trial = results.trials[index];
    if (chosen.size() == kMostRemembered ||
        (!chosen.empty() && objective.cost(trial) > kFurthestBehind * best))
      break;
    if (!instance.space().find(trial.parameters)) continue;
    std::vector<Extent> shape;
    try {
      for (const LaunchSpec& launch : instance.tuned_workload(trial.parameters).launches)
        shape.insert(shape.end(), {launch.grid, launch.block});
    } catch (const ExpressionError&) {
      // The configuration cannot be launched at this size, so it is not worth an early try.
      continue;
    }
    if (++counts[shape] <= kRememberedOfAShape || chosen.size() < kFastestRemembered)
      chosen.push_back(trial.parameters);
  }
  return chosen;
}

}  // namespace

double size_distance(const Assignment& a, const Assignment& b) {
  constexpr double kAnyDifference = 0.3;
  double distance = a.size() == b.size() ? 0 : kFarthestTrusted;
  for (const auto& [name, size] : a) {
    const auto other = std::ranges::find(b, name, &Assignment::value_type::first);
    if (other == b.end()) {
      distance += kFarthestTrusted;
    } else if (other->second != size) {
      distance += kAnyDifference + std::log(size_ratio(size.number(), other->second.number()));
    }
  }
  return distance;
}

void warm_start_from_sizes(const std::vector<const Results*>& earlier_sizes,
                           const Instance& instance, SearchOptions& options) {
  std::multimap<double, const Results*> by_distance;
  for (const Results* results : earlier_sizes)
    by_distance.emplace(size_distance(results->run.sizes, instance.sizes()), results);
  std::set<Config> compiled;
  std::size_t rank = 0;
  for (const auto& [distance, results] : by_distance) {
    if (rank == kSizesWithWinners) break;
    const bool is_near = rank++ < kSizesRemembered;
    // Earlier sizes' leaders are compiled already, so they cost next to nothing to try.
    for (const Assignment& parameters :
         is_near ? worth_another_try(*results, instance)
                 : std::vector<Assignment>{results->winner().value().parameters}) {
      if (instance.space().find(parameters) && std::ranges::count(options.first, parameters) == 0)
        options.first.push_back(parameters);
    }
    for (const Trial& trial : results->trials) {
      const std::optional<Config> config = instance.space().find(trial.parameters);
      if (config && trial.timing) compiled.insert(*config);
    }
    if (!is_near) continue;
    options.warm_start.push_back({.file = results->file.value_or(results->run.name),
                                  .trials = results->trials,
                                  .weight = weight_at(distance)});
    options.knows_this_device |= distance < kFarthestTrusted && !options.first.empty();
  }
  options.compiled.assign(compiled.begin(), compiled.end());
}

}  // namespace hiptune
