// Chooses the few configurations that together serve many shapes best.
#include <algorithm>
#include <cmath>
#include <map>

#include "hiptune/shapes.hpp"

namespace hiptune {
namespace {

/// A shape that is left without a configuration costs more than any slow one.
constexpr double kUnserved = 1e9;

class PortfolioSearch {
 public:
  explicit PortfolioSearch(const std::vector<const Results*>& runs) : runs_(runs) {
    std::map<std::string, std::size_t> places;
    for (std::size_t shape = 0; shape < runs.size(); ++shape) {
      const Results& results = *runs[shape];
      const std::vector<std::size_t> ranking = results.ranking();
      const auto cost = [&](std::size_t trial) {
        return results.run.objective.cost(results.trials[trial]).value_or(HUGE_VAL);
      };
      for (const std::size_t trial : ranking) {
        const Assignment& parameters = results.trials[trial].parameters;
        const std::size_t place =
            places.emplace(describe(parameters), options_.size()).first->second;
        if (place == options_.size()) options_.push_back({.parameters = parameters});
        options_[place].losses[shape] = std::log(cost(trial) / cost(ranking[0]));
      }
    }
  }

  /// Adds the most helpful one at a time, and after each tries to exchange those before it.
  Portfolio choose(std::size_t count) {
    while (chosen_.size() < count && improve(chosen_.size())) {
      for (bool changed = true; changed;) {
        changed = false;
        for (std::size_t slot = 0; slot < chosen_.size(); ++slot)
          changed = improve(slot) || changed;
      }
    }
    Portfolio portfolio;
    for (const std::size_t option : chosen_)
      portfolio.configurations.push_back(options_[option].parameters);
    double weighted_loss = 0;
    double weight = 0;
    for (std::size_t shape = 0; shape < runs_.size(); ++shape) {
      const auto [slot, loss] = best_for(shape, chosen_.size());
      portfolio.services.push_back({.configuration = slot, .slowdown = slot ? std::exp(loss) : 1});
      weighted_loss += slot ? runs_[shape]->run.weight * loss : 0;
      weight += slot ? runs_[shape]->run.weight : 0;
    }
    if (weight > 0) portfolio.mean_slowdown = std::exp(weighted_loss / weight);
    return portfolio;
  }

 private:
  struct Option {
    Assignment parameters;
    /// Holds the logarithm of its slowdown on each shape where it passed.
    std::map<std::size_t, double> losses = {};
  };

  std::pair<std::optional<std::size_t>, double> best_for(std::size_t shape,
                                                         std::size_t left_out) const {
    std::pair<std::optional<std::size_t>, double> best{std::nullopt, kUnserved};
    for (std::size_t slot = 0; slot < chosen_.size(); ++slot) {
      const std::map<std::size_t, double>& losses = options_[chosen_[slot]].losses;
      const auto loss = losses.find(shape);
      if (slot != left_out && loss != losses.end() && loss->second < best.second)
        best = {slot, loss->second};
    }
    return best;
  }

  /// Puts in the slot what helps the others most, and returns whether that is a change.
  bool improve(std::size_t slot) {
    std::vector<double> without(runs_.size());
    for (std::size_t shape = 0; shape < runs_.size(); ++shape)
      without[shape] = best_for(shape, slot).second;
    // Serving more shapes comes first, and is counted apart so that no rounding can hide a loss.
    const auto help_of = [&](const Option& option) {
      std::pair<int, double> help;
      for (const auto& [shape, loss] : option.losses) {
        const bool is_unserved = without[shape] == kUnserved;
        help.first += is_unserved ? 1 : 0;
        help.second +=
            runs_[shape]->run.weight * (is_unserved ? -loss : std::max(without[shape] - loss, 0.0));
      }
      return help;
    };
    constexpr double kRounding = 1e-9;
    std::pair<int, double> to_beat;
    if (slot < chosen_.size()) to_beat = help_of(options_[chosen_[slot]]);
    to_beat.second += kRounding * std::abs(to_beat.second);
    const auto best = std::ranges::max_element(options_, {}, help_of);
    if (best == options_.end() || help_of(*best) <= to_beat) return false;
    chosen_.resize(std::max(chosen_.size(), slot + 1));
    chosen_[slot] = best - options_.begin();
    return true;
  }

  const std::vector<const Results*>& runs_;
  std::vector<Option> options_;
  std::vector<std::size_t> chosen_;
};

}  // namespace

Portfolio choose_portfolio(const std::vector<const Results*>& runs, std::size_t count) {
  return PortfolioSearch(runs).choose(count);
}

}  // namespace hiptune
