#include "problem/space/space.hpp"

#include <algorithm>
#include <numeric>

namespace hiptune {

Space::Space(std::vector<Parameter> parameters, const std::vector<Expression>& constraints,
             const Scope& fixed, const std::stop_token& stop)
    : parameters_(std::make_shared<const std::vector<Parameter>>(std::move(parameters))) {
  // Each parameter is labelled with the first parameter of its group.
  std::vector<std::size_t> labels(parameters_->size());
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<Constraint> bound;
  for (const Expression& expression : constraints) {
    Constraint constraint(expression, parameters_, fixed);
    if (constraint.reads().empty()) {
      if (!constraint.evaluate({})) never_true_.push_back(expression.text());
      continue;
    }
    for (const std::size_t parameter : constraint.reads()) {
      const auto [kept, merged] = std::minmax({labels[parameter], labels[constraint.reads()[0]]});
      std::replace(labels.begin(), labels.end(), merged, kept);
    }
    bound.push_back(std::move(constraint));
  }
  for (std::size_t label = 0; label < labels.size(); ++label) {
    std::vector<std::size_t> members;
    for (std::size_t i = label; i < labels.size(); ++i) {
      if (labels[i] == label) members.push_back(i);
    }
    std::vector<Constraint> own;
    std::copy_if(bound.begin(), bound.end(), std::back_inserter(own),
                 [&](const Constraint& c) { return labels[c.reads()[0]] == label; });
    if (!members.empty()) groups_.emplace_back(parameters_, members, std::move(own), stop);
  }
}

Space::Space(std::vector<Parameter> parameters, std::vector<Config> configs)
    : parameters_(std::make_shared<const std::vector<Parameter>>(std::move(parameters))) {
  groups_.emplace_back(parameters_, std::move(configs));
}

bool Space::listed() const {
  return std::all_of(groups_.begin(), groups_.end(), [](auto& group) { return group.listed(); });
}

double Space::size() const {
  double size = never_true_.empty() ? 1 : 0;
  for (const ParameterGroup& group : groups_) size *= group.size();
  return size;
}

double Space::cartesian_size() const {
  double size = 1;
  for (const Parameter& parameter : *parameters_) {
    size *= static_cast<double>(parameter.values.size());
  }
  return size;
}

std::optional<double> Space::count(const std::stop_token& stop) const {
  constexpr std::size_t kMaxSteps = 200'000'000;
  double count = never_true_.empty() ? 1 : 0;
  for (const ParameterGroup& group : groups_) {
    const std::optional<double> part = group.count(kMaxSteps, stop);
    if (!part) return std::nullopt;
    count *= *part;
  }
  return count;
}

std::vector<std::string> Space::culprits() const {
  std::vector<std::string> culprits = never_true_;
  for (const ParameterGroup& group : groups_) {
    if (group.size() > 0) continue;
    for (std::string& text : group.refusers()) culprits.push_back(std::move(text));
  }
  return culprits;
}

bool Space::contains(const Config& config) const {
  return never_true_.empty() && std::all_of(groups_.begin(), groups_.end(),
                                            [&](auto& group) { return group.contains(config); });
}

std::optional<Config> Space::sample(Random& random) const {
  if (size() == 0) return std::nullopt;
  Config config(parameters_->size());
  for (const ParameterGroup& group : groups_) {
    if (!group.sample(random, config)) return std::nullopt;
  }
  return config;
}

std::optional<Config> Space::after(std::optional<Config> config) const {
  if (size() == 0) return std::nullopt;
  if (!config) {
    config.emplace(parameters_->size());
    for (const ParameterGroup& group : groups_) {
      if (!group.first(*config)) return std::nullopt;
    }
    return config;
  }
  for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
    if (group->next(*config)) return config;
    group->first(*config);
  }
  return std::nullopt;
}

Assignment Space::assignment(const Config& config) const {
  Assignment assignment;
  assignment.reserve(config.size());
  for (std::size_t i = 0; i < config.size(); ++i) {
    assignment.emplace_back(parameters()[i].name, parameters()[i].values[config[i]]);
  }
  return assignment;
}

std::optional<Config> Space::find(const Assignment& assignment) const {
  if (assignment.size() != parameters_->size()) return std::nullopt;
  Config config;
  for (const Parameter& parameter : *parameters_) {
    const auto given = std::find_if(assignment.begin(), assignment.end(), [&](const auto& entry) {
      return entry.first == parameter.name;
    });
    if (given == assignment.end()) return std::nullopt;
    const auto value = std::find(parameter.values.begin(), parameter.values.end(), given->second);
    if (value == parameter.values.end()) return std::nullopt;
    config.push_back(static_cast<std::uint16_t>(value - parameter.values.begin()));
  }
  return contains(config) ? std::optional(config) : std::nullopt;
}

}  // namespace hiptune
