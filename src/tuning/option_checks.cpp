#include "tuning/option_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hiptune {
namespace {

void require(bool holds, std::string_view option, std::string_view rule) {
  if (!holds) throw InputError(fmt::format("{}: {}", option, rule));
}

template <class Number>
void require_positive(const std::optional<Number>& number, std::string_view option) {
  require(number.value_or(1) > 0, option, "it must be positive");
}

std::vector<std::string> objective_names(const Options& options) {
  return {options.objective.metric, options.second_objective.value_or(Objective()).metric};
}

}  // namespace

void check_options(const SessionOptions& options) {
  require_positive(options.compile_workers, "SessionOptions::compile_workers");
  require_positive(options.compile_timeout_s, "SessionOptions::compile_timeout_s");
  require_positive(options.flush_bytes, "SessionOptions::flush_bytes");
  const int wave_size = options.wave_size.value_or(32);
  require(wave_size == 32 || wave_size == 64, "SessionOptions::wave_size", "it is 32 or 64");
  for (const int index : options.devices.value_or(std::vector<int>{}))
    require(index >= 0, "SessionOptions::devices", "devices are counted from 0");
  require(options.job == nullptr || options.job->is_coordinator(), "SessionOptions::job",
          "only rank 0 has a session, and the other ranks call serve()");
}

void check_options(const Options& options) {
  require(options.flags.empty(), "Options::flags",
          "only hiptune::tune() takes flags; set the typed members");
  require_positive(options.budget, "Options::budget");
  require_positive(options.time_limit_s, "Options::time_limit_s");
  require_positive(options.launch_timeout_s, "Options::launch_timeout_s");
  require_positive(options.max_l2_norm, "Options::max_l2_norm");
  require(options.fraction.value_or(1) >= 1, "Options::fraction", "it is a divisor, so at least 1");
  const TimingMethod& timing = options.timing;
  require(timing.warmup >= 0 && timing.iters.value_or(1) > 0 && timing.iters_inner > 0,
          "Options::timing",
          "iters and iters_inner must be positive, and warmup must not be negative");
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
        metric.value.placed("Options::metrics " + metric.name)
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
