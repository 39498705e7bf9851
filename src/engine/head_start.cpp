#include "engine/head_start.hpp"

#include <map>

#include "results/results_file.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kSizesRemembered = 3;
constexpr std::size_t kFastestRemembered = 8;
constexpr int kRememberedOfAShape = 2;
constexpr std::size_t kMostRemembered = 48;
constexpr double kFurthestBehind = 1.5;

/// The fastest, and those of each shape of launch: at another size, another grid fits the device
/// best.
std::vector<Assignment> worth_another_try(const Results& results, const Instance& instance) {
  const Finalist best = results.best().value();
  std::vector<Assignment> chosen;
  std::map<std::vector<Extent>, int> counts;
  for (const std::size_t index : results.winner_first()) {
    const Trial& trial = results.trials[index];
    if (chosen.size() == kMostRemembered ||
        (!chosen.empty() && trial.timing->time > kFurthestBehind * best.timing.time))
      break;
    const std::optional<Config> config = instance.space().find(trial.parameters);
    if (!config) continue;
    std::vector<Extent> shape;
    for (const LaunchSpec& launch : instance.tuned_workload(*config).launches)
      shape.insert(shape.end(), {launch.grid, launch.block});
    if (++counts[shape] <= kRememberedOfAShape || chosen.size() < kFastestRemembered)
      chosen.push_back(trial.parameters);
  }
  return chosen;
}

}  // namespace

SearchOptions with_head_start(SearchOptions options, const std::vector<Path>& earlier_sizes,
                              const Instance& instance) {
  for (std::size_t back = 0; back < std::min(kSizesRemembered, earlier_sizes.size()); ++back) {
    const Path& file = earlier_sizes.rbegin()[static_cast<std::ptrdiff_t>(back)];
    Results results = read_results(file);
    // They are compiled already, so they cost next to nothing to try.
    std::ranges::move(worth_another_try(results, instance), std::back_inserter(options.first));
    if (back == 0) options.priors.push_back({file, std::move(results.trials)});
  }
  return options;
}

}  // namespace hiptune
