#include "results/trial_json.hpp"

#include "problem/value_json.hpp"

namespace hiptune {

Json json_of(const Timing& timing) {
  return {{"time_ms", timing.time},
          {"spread_ms", {timing.low, timing.high}},
          {"samples", timing.samples}};
}

Json json_of(const TimingMethod& method) {
  return {{"timer", name_of(method.timer)},
          {"cache", name_of(method.cache)},
          {"statistic", name_of(method.statistic)},
          {"warmup", method.warmup},
          {"iters", method.iters},
          {"iters_inner", method.iters_inner}};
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
  }
  json["message"] = trial.message;
  if (!trial.log.empty()) json["log"] = trial.log;
  if (trial.cached) json["cached"] = true;
  if (!trial.skipped.empty()) json["skipped"] = trial.skipped;
  if (!trial.identity.empty()) json["identity"] = trial.identity;
  if (trial.duplicate) json["duplicate"] = true;
  return json;
}

Assignment read_parameters(const JsonPlace& place) {
  Assignment parameters;
  for (const auto& [name, value] : place.at("parameters").members()) {
    parameters.emplace_back(name, value.value());
  }
  return parameters;
}

Trial read_trial(const JsonPlace& place) {
  Trial trial{read_parameters(place)};
  trial.status = from_name<Status>(place.at("status").text(), "status", place.where());
  try {
    const Json& json = place.json();
    trial.message = json.value("message", "");
    trial.log = json.value("log", "");
    if (const auto ms = place.find("compile_ms")) trial.compile_ms = ms->json().get<double>();
    trial.cached = json.value("cached", false);
    if (const auto used = place.find("resources")) {
      trial.resources = Resources{used->json().at("registers").get<std::optional<int>>(),
                                  used->json().at("spills").get<std::optional<int>>(),
                                  used->json().at("shared_bytes")};
    }
    if (const auto ms = place.find("time_ms")) {
      const double time = ms->json();
      if (time <= 0) ms->fail("a time must be positive");
      const auto spread = json.value("spread_ms", std::array{time, time});
      trial.timing = Timing{time, spread[0], spread[1], json.value("samples", 1)};
    }
    trial.skipped = json.value("skipped", std::vector<std::string>{});
    trial.identity = json.value("identity", "");
    trial.duplicate = json.value("duplicate", false);
  } catch (const Json::exception& error) {
    place.fail(error.what());
  }
  return trial;
}

}  // namespace hiptune
