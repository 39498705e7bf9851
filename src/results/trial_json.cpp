#include "results/trial_json.hpp"

#include "support/value_json.hpp"

namespace hiptune {

Json json_of(const Timing& timing) {
  Json json{{"time_ms", timing.time},
            {"spread_ms", {timing.low, timing.high}},
            {"samples", timing.samples}};
  if (timing.energy)
    json.update(
        {{"energy_j", timing.energy->joules_per_launch}, {"power_w", timing.energy->watts}});
  return json;
}

Json json_of(const TimingMethod& method) {
  return {{"timer", name_of(method.timer)},
          {"cache", name_of(method.cache)},
          {"statistic", name_of(method.statistic)},
          {"warmup", method.warmup},
          {"iters", method.iters},
          {"iters_inner", method.iters_inner}};
}

Json json_of(const Objective& objective) {
  return {{"metric", objective.metric}, {"maximize", objective.maximize}};
}

Json json_of(const std::vector<Parameter>& parameters) {
  Json json = Json::object();
  for (const Parameter& parameter : parameters) json[parameter.name] = parameter.values;
  return json;
}

std::optional<TimingMethod> read_method(const JsonPlace& place) {
  const std::optional<JsonPlace> timing = place.find("timing");
  if (!timing) return std::nullopt;
  TimingMethod method;
  const auto read_choice = [&]<class Enum>(const std::string& key, Enum& choice) {
    if (const auto name = timing->find(key))
      choice = from_name<Enum>(name->text(), key, timing->where());
  };
  read_choice("timer", method.timer);
  read_choice("cache", method.cache);
  read_choice("statistic", method.statistic);
  method.warmup = timing->value_or("warmup", method.warmup);
  method.iters = timing->value_or("iters", method.iters);
  method.iters_inner = timing->value_or("iters_inner", method.iters_inner);
  return method;
}

Objective read_objective(const JsonPlace& place, const std::string& key) {
  const std::optional<JsonPlace> objective = place.find(key);
  if (!objective) return {};
  return {objective->at("metric").text(), objective->value_or("maximize", false)};
}

Json json_of(const Trial& trial) {
  Json json{{"parameters", object_of(trial.parameters)},
            {"status", name_of(trial.status)},
            {"compile_ms", trial.compile_ms},
            {"time_ms", nullptr}};
  if (trial.timing) json.update(json_of(*trial.timing));
  json["resources"] = nullptr;
  if (const auto& used = trial.resources) {
    json["resources"] = {{"registers", used->registers},
                         {"spills", used->spills},
                         {"shared_bytes", used->shared_bytes}};
    if (used->occupancy) json["resources"]["occupancy"] = *used->occupancy;
  }
  json["message"] = trial.message;
  if (!trial.kernel.empty()) json["kernel"] = trial.kernel;
  if (!trial.metrics.empty()) json["metrics"] = trial.metrics;
  if (!trial.log.empty()) json["log"] = trial.log;
  if (trial.cached) json["cached"] = true;
  if (!trial.skipped.empty()) json["skipped"] = trial.skipped;
  if (!trial.identity.empty()) json["identity"] = trial.identity;
  if (!trial.device.empty()) json["device"] = trial.device;
  if (trial.at_s) json["at_s"] = *trial.at_s;
  if (trial.audited) json["audited"] = true;
  if (trial.withheld_timing) json["withheld"] = json_of(*trial.withheld_timing);
  if (trial.duplicate) json["duplicate"] = true;
  return json;
}

Target read_device(const JsonPlace& device) {
  Target target{from_name<Backend>(device.at("backend").text(), "backend", device.where()),
                device.at("name").text(), device.at("architecture").text()};
  target.wave_size = device.value_or("wave_size", target.wave_size);
  target.compute_units = device.value_or("compute_units", target.compute_units);
  target.max_threads_per_block =
      device.value_or("max_threads_per_block", target.max_threads_per_block);
  target.max_shared_bytes = device.value_or("max_shared_bytes", target.max_shared_bytes);
  return target;
}

Json json_of(const Target& device) {
  return {{"backend", name_of(device.backend)},
          {"name", device.name},
          {"architecture", device.architecture},
          {"wave_size", device.wave_size},
          {"compute_units", device.compute_units},
          {"max_threads_per_block", device.max_threads_per_block},
          {"max_shared_bytes", device.max_shared_bytes}};
}

Assignment read_sizes(const JsonPlace& place) {
  Assignment sizes;
  // The sizes of a problem with arrays are a call's integers, and only such a one has a variant.
  const std::optional<JsonPlace> evidence = place.find("evidence");
  const bool are_of_a_call = evidence && evidence->find("variant");
  for (const auto& [name, size] : place.at("sizes").members()) {
    if (!size.json().is_number_integer() || (size.json() < 1 && !are_of_a_call))
      size.fail("a size is a positive whole number");
    sizes.emplace_back(name, size.value());
  }
  return sizes;
}

Assignment read_parameters(const JsonPlace& place) {
  Assignment parameters;
  for (const auto& [name, value] : place.at("parameters").members()) {
    parameters.emplace_back(name, value.value());
  }
  return parameters;
}

std::optional<Timing> read_timing(const JsonPlace& place) {
  const std::optional<JsonPlace> ms = place.find("time_ms");
  if (!ms) return std::nullopt;
  const auto time = ms->as<double>();
  if (time <= 0) ms->fail("a time must be positive");
  const auto spread = place.value_or("spread_ms", std::array{time, time});
  Timing timing{time, spread[0], spread[1], place.value_or("samples", 1)};
  if (const auto joules = place.find("energy_j"))
    timing.energy = {.joules_per_launch = joules->as<double>(),
                     .watts = place.at("power_w").as<double>()};
  return timing;
}

Trial read_trial(const JsonPlace& place) {
  Trial trial{read_parameters(place)};
  trial.status = from_name<Status>(place.at("status").text(), "status", place.where());
  trial.message = place.value_or("message", trial.message);
  trial.log = place.value_or("log", trial.log);
  trial.compile_ms = place.value_or("compile_ms", trial.compile_ms);
  trial.cached = place.value_or("cached", false);
  if (const auto used = place.find("resources")) {
    trial.resources = Resources{used->value_or("registers", std::optional<int>()),
                                used->value_or("spills", std::optional<int>()),
                                used->at("shared_bytes").as<std::int64_t>(),
                                used->value_or("occupancy", std::optional<double>())};
  }
  trial.timing = read_timing(place);
  trial.metrics = place.value_or("metrics", trial.metrics);
  trial.kernel = place.value_or("kernel", trial.kernel);
  trial.skipped = place.value_or("skipped", trial.skipped);
  trial.identity = place.value_or("identity", trial.identity);
  trial.duplicate = place.value_or("duplicate", false);
  trial.audited = place.value_or("audited", false);
  if (const auto withheld = place.find("withheld")) trial.withheld_timing = read_timing(*withheld);
  trial.device = place.value_or("device", trial.device);
  trial.at_s = place.value_or("at_s", trial.at_s);
  return trial;
}

}  // namespace hiptune
