#include "results/results_file.hpp"

#include <algorithm>

#include "results/trial_json.hpp"
#include "support/date.hpp"
#include "support/file_kinds.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

/// CLBlast lists parameters alphabetically, with the precision among them.
Assignment clblast_parameters(Assignment parameters, const RunInfo& run) {
  if (std::none_of(parameters.begin(), parameters.end(),
                   [](const auto& entry) { return entry.first == "PRECISION"; })) {
    parameters.emplace_back("PRECISION", run.precision.code);
  }
  for (auto& [name, value] : parameters) {
    if (value.is_bool()) value = value.integer();
  }
  std::sort(parameters.begin(), parameters.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  return parameters;
}

/// Writes two decimals as CLBlast does, where that loses nothing.
std::string clblast_number(double number) {
  const std::string rounded = fmt::format("{:.2f}", number);
  return std::stod(rounded) == number ? rounded : fmt::format("{}", number);
}

std::string clblast_scalar(const Value& value) {
  if (value.is_integer() || value.is_text()) return value.display();
  if (!value.is_list()) return clblast_number(value.number());
  const double imaginary = value.list().back().number();
  return fmt::format("{}{}{}i", clblast_number(value.list().front().number()),
                     imaginary < 0 ? "" : "+", clblast_number(imaginary));
}

Json clblast_fields(const Results& results) {
  const RunInfo& run = results.run;
  const Target& target = run.target;
  Json json{{"kernel_family", run.name}, {"precision", run.precision.name}};
  if (const auto best = results.best()) {
    json["best_kernel"] = results.trials[best->trial].kernel;
    json["best_time"] = fmt::format("{}", best->timing.time);
    json["best_parameters"] =
        describe(clblast_parameters(results.trials[best->trial].parameters, run));
  }
  for (const auto& [name, size] : run.sizes) json["arg_" + name] = size.display();
  for (const auto& [name, value] : run.scalars) json.emplace("arg_" + name, clblast_scalar(value));
  const char* type = target.is_gpu() ? "GPU" : "CPU";
  const std::string_view vendor = target.capabilities().vendor;
  json.update({{"clblast_device_type", type},
               {"clblast_device_vendor", vendor},
               {"clblast_device_architecture", target.architecture},
               {"clblast_device_name", target.name},
               {"device", target.name},
               {"platform_vendor", vendor},
               {"platform_version", target.driver},
               {"device_vendor", vendor},
               {"device_type", type},
               {"device_core_clock", std::to_string(target.clock_mhz)},
               {"device_compute_units", std::to_string(target.compute_units)},
               {"device_extra_info", ""}});
  return json;
}

Json json_of(const Finalist& finalist, const Results& results) {
  Json json{{"parameters", object_of(results.trials[finalist.trial].parameters)}};
  json.update(json_of(finalist.timing));
  return json;
}

Json best_of(const Results& results) {
  const std::optional<Finalist> best = results.best();
  if (!best) return nullptr;
  Json json = json_of(*best, results);
  if (const auto& throughput = results.run.throughput) {
    json["rate"] = throughput->rate(best->timing.time);
    json["unit"] = throughput->unit;
  }
  json["ties"] = Json::array();
  for (const Finalist& finalist : results.final_round.finalists) {
    if (finalist.tied) json["ties"].push_back(object_of(results.trials[finalist.trial].parameters));
  }
  return json;
}

Json vendor_of(const Results& results) {
  const std::optional<Trial>& vendor = results.final_round.vendor;
  if (!vendor) return nullptr;
  Json json{{"name", results.final_round.vendor_name},
            {"status", name_of(vendor->status)},
            {"message", vendor->message}};
  if (vendor->timing) json.update(json_of(*vendor->timing));
  return json;
}

std::string_view evidence_for_winner(const Results& results) {
  if (results.run.verified) return "verified";
  const std::optional<Trial> winner = results.winner();
  if (!results.run.default_configuration || !winner) return "none";
  return winner->message.empty() ? "consistent" : "inconsistent";
}

Json verification_of(const Results& results) {
  const RunInfo& run = results.run;
  const Verification& verification = results.final_round.verification;
  Json buffers = Json::array();
  for (const BufferAccuracy& buffer : verification.buffers) {
    buffers.push_back({{"name", buffer.name},
                       {"relative", buffer.relative},
                       {"absolute", buffer.absolute},
                       {"typical", buffer.typical},
                       {"largest_error", buffer.largest_error}});
  }
  return {{"level", evidence_for_winner(results)},
          {"default_configuration",
           run.default_configuration ? object_of(*run.default_configuration) : Json()},
          {"baseline", object_of(run.baseline)},
          {"data_seed", run.data_seed},
          {"data_sets", verification.data_sets},
          {"dropped", verification.dropped},
          {"buffers", buffers}};
}

Json own_fields(const Results& results) {
  const RunInfo& run = results.run;
  Json seconds{{"wall", results.wall_s}, {"final_round", results.final_round.seconds}};
  for (std::size_t i = 0; i < results.seconds.size(); ++i) {
    seconds[std::string(kNames<Activity>[i])] = results.seconds[i];
  }
  Json finalists = Json::array();
  for (const Finalist& finalist : results.final_round.finalists)
    finalists.push_back(json_of(finalist, results));
  return {{"format", kResultsFormat},
          {"version", HIPTUNE_VERSION},
          {"command", name_of(run.kind)},
          {"date", results.date.empty() ? present_date() : results.date},
          {"device", json_of(run.target)},
          {"compiler", run.compiler},
          {"compiler_kind", name_of(run.compiler_kind)},
          {"compiler_reason", run.compiler_reason},
          {"source_hash", run.source_hash},
          {"problem_hash", run.problem_hash},
          {"sizes", object_of(run.sizes)},
          {"choices", run.choices},
          {"scalars", object_of(run.constant_scalars)},
          {"work", run.throughput
                       ? Json{{"amount", run.throughput->amount}, {"unit", run.throughput->unit}}
                       : Json()},
          {"parameters", json_of(run.parameters)},
          {"constraints", run.constraints},
          {"offers", run.offers},
          {"variant", run.variant},
          {"space_size", run.space_size},
          {"space_is_estimated", run.space_is_estimated},
          {"effort", run.effort},
          {"weight", run.weight},
          {"verified", run.verified},
          {"verification", verification_of(results)},
          {"evidence", json_of(run.evidence)},
          {"sanitized", run.sanitized},
          {"timing", run.method ? json_of(*run.method) : Json()},
          {"flush_bytes", run.method && run.method->cache == CacheState::cold
                              ? 2 * run.target.last_level_cache_bytes
                              : 0},
          {"objective", json_of(run.objective)},
          {"second_objective", run.second_objective ? json_of(*run.second_objective) : Json()},
          {"strategy", run.strategy},
          {"seed", run.seed},
          {"stopped", name_of(results.stop_reason)},
          {"failure", results.failure},
          {"warnings", results.warnings},
          {"remarks", results.remarks},
          {"seconds", seconds},
          {"reference", results.reference && results.reference->timing
                            ? json_of(*results.reference->timing)
                            : Json()},
          {"best", best_of(results)},
          {"vendor", vendor_of(results)},
          {"copy_gb_per_s", results.final_round.copy_rate},
          {"finalists", finalists}};
}

/// Builds the text a line at a time: a tree of all trials would take ten times the memory, and one
/// trial a line suits grep and diff.
class Lines {
 public:
  void members(const Json& object, int indent) {
    for (const auto& entry : object.items()) {
      text_ += fmt::format("{:{}}{}: {},\n", "", indent, json_text(entry.key()),
                           json_text(entry.value()));
    }
  }

  void item(const Json& json, int indent) {
    text_ +=
        fmt::format("{}\n{:{}}{}", text_.ends_with('[') ? "" : ",", "", indent, json_text(json));
  }

  void raw(std::string_view text) { text_ += text; }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace

Path results_file_name(const std::string& name, const Precision& precision) {
  return fmt::format("hiptune_{}_{}.json", name, precision.name);
}

void write_results(const Path& path, const Results& results) {
  require_replaceable(path, FileKind::results);
  overwrite_with_results(path, results);
}

void overwrite_with_results(const Path& path, const Results& results) {
  Lines lines;
  lines.raw("{\n");
  lines.members(clblast_fields(results), 2);
  lines.raw("  \"results\": [");
  for (const Trial& trial : results.trials) {
    if (trial.status != Status::ok || !trial.timing) continue;
    lines.item({{"kernel", trial.kernel},
                {"time", trial.timing->time},
                {"parameters", object_of(clblast_parameters(trial.parameters, results.run))}},
               4);
  }
  lines.raw("\n  ],\n  \"hiptune\": {\n");
  lines.members(own_fields(results), 4);
  lines.raw("    \"trials\": [");
  for (const Trial& trial : results.trials) lines.item(json_of(trial), 6);
  lines.raw("\n    ]\n  }\n}\n");
  replace_file(path, lines.text());
}

}  // namespace hiptune
