#include "engine/inherited_winners.hpp"

#include <algorithm>

#include "engine/observer_list.hpp"
#include "results/results_file.hpp"

namespace hiptune {
namespace {

std::optional<Trial> winner_on(const Target& target, const Results& results) {
  const Target& own = results.run.target;
  return own.name == target.name && own.wave_size == target.wave_size ? results.winner()
                                                                      : std::nullopt;
}

}  // namespace

void add_inherited_winners(const ValidatedProblem& problem, const Target& target,
                           std::span<const Results> finished, Options& options) {
  const Precision precision = choose_precision(problem, options.precision);
  for (const std::string& name : problem.inherits) {
    std::optional<Trial> winner;
    std::string origin = "the series";
    if (options.output) {
      origin = options.output->parent_path() / results_file_name(name, precision);
      if (std::filesystem::exists(origin)) winner = winner_on(target, read_results(origin));
    } else {
      for (const Results& results : finished) {
        if (results.run.name == name && results.run.precision == precision)
          winner = winner_on(target, results);
      }
    }
    ObserverList(options.observers)
        .on_note(winner ? fmt::format("Using the winner in {}", origin)
                        : fmt::format("Using defaults for {}: {} has no winner for this device",
                                      name, origin));
    for (const auto& [parameter, value] : winner ? winner->parameters : Assignment{}) {
      if (std::ranges::count(problem.parameters, parameter, &ParameterRule::name) == 0) continue;
      // The inherited value goes first in the list, so that the user's own values override it.
      options.parameter_values.emplace(options.parameter_values.begin(), parameter, value);
    }
  }
}

}  // namespace hiptune
