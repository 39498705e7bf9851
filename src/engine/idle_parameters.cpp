#include "engine/idle_parameters.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace hiptune {
namespace {

bool is_idle(std::size_t parameter, const std::vector<Trial>& trials) {
  std::map<std::string, const Trial*> by_other_values;
  std::set<std::string> compiled;
  std::set<std::string> compared;
  for (const Trial& trial : trials) {
    if (trial.identity.empty()) continue;
    const std::string value = trial.parameters[parameter].second.display();
    compiled.insert(value);
    Assignment others = trial.parameters;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(parameter));
    const auto [first, is_first] = by_other_values.emplace(describe(others), &trial);
    if (is_first) continue;
    if (first->second->identity != trial.identity) return false;
    compared.insert({value, first->second->parameters[parameter].second.display()});
  }
  return compared.size() > 1 && compared == compiled;
}

}  // namespace

std::vector<std::string> idle_parameter_warnings(const Results& results) {
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < results.run.parameters.size(); ++i) {
    if (is_idle(i, results.trials))
      warnings.push_back(
          fmt::format("the parameter {} changed neither the code nor the launch, so its best value "
                      "means nothing",
                      results.run.parameters[i].name));
  }
  return warnings;
}

}  // namespace hiptune
