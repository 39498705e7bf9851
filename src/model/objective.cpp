// A trial's metrics, and the ranking by one of them.
#include <algorithm>
#include <cmath>

#include "hiptune/trial.hpp"
#include "support/text.hpp"

namespace hiptune {

std::optional<double> Trial::metric(std::string_view name) const {
  if (name == "time") return time_ms();
  if (name == "compile_time") return compile_ms;
  if (resources && name == "registers") return resources->registers;
  if (resources && name == "spills") return resources->spills;
  if (resources && name == "shared_bytes") return static_cast<double>(resources->shared_bytes);
  if (timing && timing->energy && name == "energy") return timing->energy->joules_per_launch;
  if (timing && timing->energy && name == "power") return timing->energy->watts;
  const auto found = metrics.find(name);
  return found == metrics.end() ? std::nullopt : std::optional(found->second);
}

Objective Objective::parse(std::string_view text) {
  text = trimmed(text);
  const std::string prefix = lower_case(text.substr(0, 4));
  if (prefix == "max:" || prefix == "min:") text = trimmed(text.substr(prefix.size()));
  const bool is_built_in = std::ranges::count(kBuiltInMetrics, lower_case(text)) > 0;
  return {.metric = is_built_in ? lower_case(text) : std::string(text),
          .maximize = prefix == "max:"};
}

std::optional<double> Objective::cost(const Trial& trial) const {
  if (trial.status != Status::ok || !trial.timing) return std::nullopt;
  const std::optional<double> value = trial.metric(metric);
  if (!value) return std::nullopt;
  // The model takes logarithms, so the cost must be positive. Below a tiny bound it follows a
  // hyperbola, which keeps the order, and makes the cost of a maximised rate proportional to time.
  constexpr double kBound = 1e-9;
  const double smaller_is_better = maximize ? -*value : *value;
  if (smaller_is_better >= kBound) return smaller_is_better;
  return kBound * kBound / (2 * kBound - smaller_is_better);
}

bool Objective::prefers(const Trial& a, const Trial& b) const {
  const auto key = [this](const Trial& trial) {
    return std::pair(cost(trial).value_or(HUGE_VAL), trial.time_ms().value_or(HUGE_VAL));
  };
  return key(a) < key(b);
}

}  // namespace hiptune
