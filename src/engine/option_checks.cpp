#include "engine/option_checks.hpp"

#include "hiptune/option_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hiptune {
namespace {

void require(bool holds, std::string_view option, std::string_view rule) {
  if (!holds) throw option_error(option, "{}", rule);
}

std::vector<std::string> objective_names(const Options& options) {
  return {options.objective.metric, options.second_objective.value_or(Objective()).metric};
}

}  // namespace

void check_options(const SessionOptions& options) {
  check_settings({.session = options});
  for (const int index : options.devices.value_or(std::vector<int>{}))
    require(index >= 0, "SessionOptions::devices", "devices are counted from 0");
  require(options.job == nullptr || options.job->is_coordinator(), "SessionOptions::job",
          "only rank 0 has a session, and the other ranks call serve()");
}

void check_options(const Options& options) {
  check_settings({.options = options});
  require(std::ranges::count(options.observers, nullptr) == 0, "Options::observers", "one is null");
  for (const Recording& recording : options.warm_start) {
    require(!recording.trials.empty(), "Options::warm_start", "a recording has no trial");
    require(recording.weight > 0, "Options::warm_start", "a recording's weight must be positive");
  }
}

void check_objectives(const Options& options) {
  std::vector<std::string> metrics(kBuiltInMetrics.begin(), kBuiltInMetrics.end());
  for (const Metric& metric : options.metrics) {
    require(is_identifier(metric.name) && std::ranges::count(metrics, metric.name) == 0,
            "Options::metrics", fmt::format("'{}' is taken, or is no name", one_line(metric.name)));
    metrics.push_back(metric.name);
  }
  for (const std::string& objective : objective_names(options)) {
    require(std::ranges::count(metrics, objective) > 0, "Options::objective",
            unknown_name("metric", objective, metrics));
  }
}

void check_metrics(const Options& options, const Instance& instance) {
  std::vector<std::string> known(kBuiltInMetrics.begin(), kBuiltInMetrics.end());
  for (const auto& [name, size] : instance.sizes()) known.push_back(name);
  for (const Parameter& parameter : instance.space().parameters()) known.push_back(parameter.name);
  for (const Metric& metric : options.metrics) {
    for (const std::string& name : metric.value.names()) {
      if (std::ranges::count(known, name) == 0)
        metric.value.placed(option_name("Options::metrics") + ' ' + metric.name)
            .fail(unknown_name("name", name, known));
    }
    known.push_back(metric.name);
  }
  if (instance.target().is_gpu()) return;
  for (const std::string& objective : objective_names(options)) {
    require(objective != "registers" && objective != "spills", "Options::objective",
            "the cpu backend knows no " + objective);
  }
  require(options.energy == EnergyOf::none, "Options::energy", "the cpu backend knows no energy");
}

void require_configurations(const Instance& instance) {
  if (instance.space().size() > 0) return;
  throw InputError(
      fmt::format("{}: no configuration is valid; these constraints removed them all: {}",
                  instance.problem().name, fmt::join(instance.space().culprits(), "; ")));
}

}  // namespace hiptune
