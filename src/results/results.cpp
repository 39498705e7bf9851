#include "hiptune/results.hpp"

#include <algorithm>
#include <tuple>

namespace hiptune {

std::vector<std::size_t> Results::ranking() const {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (run.objective.cost(trials[i])) order.push_back(i);
  }
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return run.objective.prefers(trials[a], trials[b]);
  });
  return order;
}

std::optional<Finalist> Results::best() const {
  if (!final_round.finalists.empty()) return final_round.finalists.front();
  const std::vector<std::size_t> order = ranking();
  if (order.empty()) return std::nullopt;
  return Finalist{order.front(), *trials[order.front()].timing, false};
}

std::optional<Trial> Results::winner() const {
  const std::optional<Finalist> finalist = best();
  if (!finalist) return std::nullopt;
  Trial trial = trials[finalist->trial];
  trial.timing = finalist->timing;
  return trial;
}

std::vector<std::size_t> Results::winner_first() const {
  std::vector<std::size_t> order = ranking();
  if (const std::optional<Finalist> finalist = best()) {
    std::erase(order, finalist->trial);
    order.insert(order.begin(), finalist->trial);
  }
  return order;
}

std::vector<std::size_t> Results::pareto_front() const {
  if (!run.second_objective) return {};
  std::vector<std::tuple<double, double, std::size_t>> points;
  for (const std::size_t i : ranking()) {
    if (const std::optional<double> second = run.second_objective->cost(trials[i]))
      points.emplace_back(run.objective.cost(trials[i]).value(), *second, i);
  }
  std::ranges::sort(points);
  std::vector<std::size_t> front;
  std::optional<double> least;
  for (const auto& [first, second, index] : points) {
    if (least && second >= *least) continue;
    least = second;
    front.push_back(index);
  }
  return front;
}

const Trial* Results::baseline() const {
  const auto found = std::ranges::find(trials, run.baseline, &Trial::parameters);
  return found != trials.end() && found->timing ? &*found : nullptr;
}

}  // namespace hiptune
