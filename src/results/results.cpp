#include "results/results.hpp"

#include <algorithm>

namespace hiptune {

std::vector<std::size_t> Results::ranking() const {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].status == Status::ok && trials[i].timing) order.push_back(i);
  }
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return trials[a].timing->time < trials[b].timing->time;
  });
  return order;
}

std::optional<Finalist> Results::best() const {
  if (!final_round.finalists.empty()) return final_round.finalists.front();
  const std::vector<std::size_t> order = ranking();
  if (order.empty()) return std::nullopt;
  return Finalist{order.front(), *trials[order.front()].timing, false};
}

std::vector<std::size_t> Results::winner_first() const {
  std::vector<std::size_t> order = ranking();
  if (const std::optional<Finalist> winner = best()) {
    std::erase(order, winner->trial);
    order.insert(order.begin(), winner->trial);
  }
  return order;
}

Tuned Results::as_tuned() const {
  Tuned tuned{.sizes = run.sizes,
              .precision = std::string(run.precision.name),
              .verified = run.verified,
              .file = file.value_or("")};
  for (const Trial& trial : trials)
    tuned.trials.push_back(
        {trial.parameters, std::string(name_of(trial.status)), trial.message, trial.time_ms()});
  if (const std::optional<Finalist> winner = best()) {
    tuned.best = tuned.trials[winner->trial];
    tuned.best->time_ms = winner->timing.time;
  }
  return tuned;
}

}  // namespace hiptune
