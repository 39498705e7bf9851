#include "results/t4.hpp"

#include <algorithm>

#include "support/enum_names.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

/// These are in the order of Status.
constexpr std::array<std::string_view, 7> kInvalidities{
    "correct", "constraints", "compile", "runtime", "correctness", "runtime", "timeout"};

Json t4_result(const Trial& trial, const std::string& date) {
  const Json runtimes = trial.timing ? Json::array({trial.timing->time}) : Json::array();
  const double compile_ms = trial.compile_ms.value_or(0);
  Json measurements = Json::array();
  if (trial.timing)
    measurements.push_back({{"name", "time"}, {"value", trial.timing->time}, {"unit", "ms"}});
  // The schema has the first spelling, and Kernel Tuner's files the second.
  return {{"timestamp", date},
          {"configuration", object_of(trial.parameters)},
          {"times",
           {{"compilation_time", compile_ms},
            {"compilation", compile_ms},
            {"framework", 0},
            {"search_algorithm", 0},
            {"validation", 0},
            {"runtimes", runtimes}}},
          {"invalidity", kInvalidities.at(static_cast<std::size_t>(trial.status))},
          {"correctness", trial.status == Status::ok ? 1 : 0},
          {"measurements", measurements},
          {"objectives", Json::array({"time"})}};
}

const ForeignJson* find_measurement(const ForeignJson& result, const std::string& name) {
  const auto all = result.find("measurements");
  if (all == result.end()) return nullptr;
  for (const ForeignJson& measurement : *all) {
    if (lower_case(measurement.value("name", "")) == lower_case(name)) return &measurement;
  }
  return nullptr;
}

/// A measurement without a unit shows by its name that it is a time.
bool is_time(const std::string& name, const std::string& unit) {
  const std::string lower = lower_case(name);
  if (lower == "time") return true;
  if (!unit.empty()) return milliseconds_in(unit).has_value();
  return lower.ends_with("time") || lower.ends_with("duration");
}

/// The highest rate, such as GFLOP/s, belongs to the shortest time.
bool is_rate(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower.ends_with("/s") || lower.ends_with("flops");
}

/// Returns the measurement that ranks the result, or null where only its `runtimes` can.
const ForeignJson* objective_time(const ForeignJson& result) {
  const auto objectives = result.value("objectives", std::vector<std::string>());
  if (objectives.size() > 1) {
    throw InputError(fmt::format("it has {} objectives, and a recording is ranked by one time",
                                 objectives.size()));
  }
  const std::string name = objectives.empty() ? "time" : objectives[0];
  const ForeignJson* const measurement = find_measurement(result, name);
  const std::string unit = measurement != nullptr ? measurement->value("unit", "") : "";
  if (is_time(name, unit)) return measurement;
  if (is_rate(name) || is_rate(unit)) return find_measurement(result, "time");
  throw InputError(fmt::format(
      "its objective '{:.40}'{} is neither a time nor a rate, and a recording is ranked by time",
      one_line(name), unit.empty() ? "" : fmt::format(" in '{:.40}'", one_line(unit))));
}

double mean_runtime(const ForeignJson& result) {
  const auto runtimes = result.at("times").value("runtimes", std::vector<double>());
  double mean = 0;
  for (const double time : runtimes) mean += time / static_cast<double>(runtimes.size());
  return mean;
}

}  // namespace

std::string t4_text(const std::vector<Trial>& trials, const std::string& date) {
  std::string text =
      R"({"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds"}, "results": [)";
  for (const Trial& trial : trials)
    text += (text.ends_with('[') ? "\n  " : ",\n  ") + json_text(t4_result(trial, date));
  return text + "\n]}\n";
}

Trial t4_trial(const ForeignJson& result, const ForeignJson& file) {
  Trial trial;
  for (const auto& entry : result.at("configuration").items())
    trial.parameters.emplace_back(entry.key(), parameter_value(entry.value()));
  // Kernel Tuner marks even failures as of `correctness` 1.
  const std::string invalidity = result.at("invalidity");
  const auto* const kind = std::ranges::find(kInvalidities, lower_case(invalidity));
  if (kind == kInvalidities.end())
    throw InputError(
        unknown_name("invalidity", invalidity, {kInvalidities.begin(), kInvalidities.end()}));
  trial.status = static_cast<Status>(kind - kInvalidities.begin());
  if (trial.status != Status::ok) {
    trial.message = "as recorded";
    return trial;
  }
  const ForeignJson* const measurement = objective_time(result);
  std::string unit = measurement != nullptr ? measurement->value("unit", "") : "";
  if (unit.empty()) unit = file.value("/metadata/timeunit"_json_pointer, "");
  if (unit.empty()) {
    throw InputError(
        R"(its time has no unit; state one at the top of the file, as in "metadata": {"timeunit": "milliseconds"})");
  }
  set_time(trial,
           measurement != nullptr ? measurement->at("value") : ForeignJson(mean_runtime(result)),
           required_milliseconds_in(unit));
  return trial;
}

}  // namespace hiptune
