#include "engine/metrics.hpp"

#include <algorithm>
#include <set>

#include "model/built_in_names.hpp"

namespace hiptune {

void compute_metrics(const std::vector<Metric>& metrics, const Assignment& sizes, Trial& trial) {
  trial.metrics.clear();
  if (metrics.empty() || trial.status != Status::ok) return;
  Scope scope = extended(extended({}, sizes), trial.parameters);
  for (const std::string_view name : kBuiltInMetrics) {
    if (const std::optional<double> value = trial.metric(name)) scope.emplace(name, *value);
  }
  for (const auto& [name, formula, function] : metrics) {
    try {
      const std::optional<double> value = function ? function(scope) : formula.number(scope);
      if (!value) continue;
      trial.metrics[name] = *value;
      scope[name] = *value;
    } catch (const ExpressionError&) {
      // The trial then cannot win by this metric, but it keeps its row.
    }
  }
}

Options with_objectives_of(const ProblemDefinition& problem, Options options) {
  auto next = options.metrics.begin();
  for (const auto& [name, formula] : problem.metrics) {
    if (std::ranges::count(options.metrics, name, &Metric::name) == 0)
      next = options.metrics.insert(next, {.name = name, .value = formula}) + 1;
  }
  const std::vector<std::string>& own = problem.objectives;
  if (!own.empty() && !options.overrides_objectives && options.objective.is_least_time()) {
    options.objective = Objective::parse(own[0]);
    if (own.size() > 1 && !options.second_objective)
      options.second_objective = Objective::parse(own[1]);
  }
  std::set<std::string> needing_energy{"energy", "power"};
  const auto needs_energy = [&](const std::string& name) { return needing_energy.contains(name); };
  for (const Metric& metric : options.metrics) {
    if (!std::ranges::any_of(metric.value.names(), needs_energy)) continue;
    needing_energy.insert(metric.name);
    options.energy = std::max(options.energy, EnergyOf::finalists);
  }
  if (options.second_objective && needs_energy(options.second_objective->metric))
    options.energy = std::max(options.energy, EnergyOf::finalists);
  if (needs_energy(options.objective.metric)) options.energy = EnergyOf::all;
  return options;
}

}  // namespace hiptune
