// The reading half of results_file.hpp.
#include <algorithm>
#include <map>

#include "results/clblast_file.hpp"
#include "results/results_file.hpp"
#include "results/trial_json.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

template <class Enum>
Enum enum_at(const JsonPlace& place, const std::string& key) {
  return from_name<Enum>(place.at(key).text(), key, place.where());
}

std::optional<Throughput> stored_throughput(const JsonPlace& own) {
  if (const auto work = own.find("work"))
    return Throughput{work->at("amount").as<double>(), work->at("unit").text()};
  const std::optional<JsonPlace> best = own.find("best");
  if (!best || !best->find("rate")) return std::nullopt;
  return Throughput{1e6 * best->at("rate").as<double>() * best->at("time_ms").as<double>(),
                    best->at("unit").text()};
}

RunInfo stored_run(const JsonPlace& file, const JsonPlace& own) {
  RunInfo run{
      .kind = enum_at<RunKind>(own, "command"),
      .name = file.at("kernel_family").text(),
      .precision = find_precision(file.at("precision").text(), file.at("precision").where()),
      .target = read_device(own.at("device")),
      .constraints = own.value_or("constraints", std::vector<std::string>()),
      .offers = own.value_or("offers", std::vector<std::string>()),
      .variant = own.value_or("variant", std::string()),
      .throughput = stored_throughput(own),
      .space_size = own.value_or("space_size", 0.0),
      .compiler = own.value_or("compiler", std::string()),
      .compiler_kind = own.find("compiler_kind") ? enum_at<CompilerKind>(own, "compiler_kind")
                                                 : CompilerKind::runtime,
      .compiler_reason = own.value_or("compiler_reason", std::string()),
      .source_hash = own.value_or("source_hash", std::string()),
      .verified = own.value_or("verified", false),
      .sanitized = own.value_or("sanitized", false),
      .strategy = own.value_or("strategy", std::string()),
      .seed = own.value_or("seed", std::uint64_t{0})};
  run.method = read_method(own);
  run.target.last_level_cache_bytes = own.value_or("flush_bytes", std::int64_t{0}) / 2;
  run.objective = read_objective(own);
  if (own.find("second_objective")) run.second_objective = read_objective(own, "second_objective");
  run.sizes = read_sizes(own);
  run.space_is_estimated = own.value_or("space_is_estimated", false);
  run.effort = own.value_or("effort", run.effort);
  run.weight = own.value_or("weight", run.weight);
  run.choices = own.value_or("choices", run.choices);
  run.problem_hash = own.value_or("problem_hash", run.problem_hash);
  run.evidence = read_evidence(own);
  run.scalars = clblast_arguments(file);
  std::erase_if(run.scalars, [&](const auto& scalar) {
    return std::ranges::count(run.sizes, scalar.first, &Assignment::value_type::first) > 0;
  });
  // Files of version 0.1 do not tell which scalars follow from the sizes.
  run.constant_scalars = run.scalars;
  if (const auto scalars = own.find("scalars")) {
    run.constant_scalars.clear();
    for (const auto& [name, value] : scalars->members())
      run.constant_scalars.emplace_back(name, value.value());
  }
  for (const auto& [name, values] : own.at("parameters").members()) {
    Parameter& parameter = run.parameters.emplace_back(Parameter{name, {}});
    for (const JsonPlace& value : values.items()) parameter.values.push_back(value.value());
  }
  return run;
}

FinalRound stored_final_round(const JsonPlace& own, const std::vector<Trial>& trials) {
  FinalRound round;
  const std::optional<JsonPlace> best = own.find("best");
  const std::vector<JsonPlace> ties = best ? best->items("ties") : std::vector<JsonPlace>{};
  std::vector<JsonPlace> finalists = own.items("finalists");
  if (finalists.empty() && best) finalists.push_back(*best);
  std::map<std::string, std::size_t> places;
  for (const JsonPlace& item : finalists) places[describe(read_parameters(item))] = trials.size();
  for (const Trial& trial : trials) {
    const auto place = places.find(describe(trial.parameters));
    if (place != places.end() && trial.status == Status::ok && trial.timing)
      place->second = &trial - trials.data();
  }
  for (const JsonPlace& item : finalists) {
    const auto place = places.find(describe(read_parameters(item)));
    const std::optional<Timing> timing = read_timing(item);
    if (place->second == trials.size() || !timing)
      item.fail("it is not among the trials that passed");
    round.finalists.push_back(
        {place->second, *timing,
         std::ranges::count(ties, item.at("parameters").json(), &JsonPlace::json) > 0});
  }
  if (const auto vendor = own.find("vendor")) {
    round.vendor_name = vendor->at("name").text();
    round.vendor = {.status = enum_at<Status>(*vendor, "status"),
                    .message = vendor->at("message").text(),
                    .timing = read_timing(*vendor)};
  }
  round.copy_rate = own.value_or("copy_gb_per_s", round.copy_rate);
  return round;
}

void read_verification(const JsonPlace& place, Results& results) {
  results.run.data_seed = place.value_or("data_seed", std::uint64_t{0});
  if (const auto configuration = place.find("default_configuration"))
    results.run.default_configuration = assignment_of(configuration->json());
  if (const auto baseline = place.find("baseline"))
    results.run.baseline = assignment_of(baseline->json());
  Verification& verification = results.final_round.verification;
  verification.data_sets = place.value_or("data_sets", verification.data_sets);
  verification.dropped = place.value_or("dropped", verification.dropped);
  for (const JsonPlace& buffer : place.items("buffers")) {
    verification.buffers.push_back({.name = buffer.at("name").text(),
                                    .relative = buffer.value_or("relative", 0.0),
                                    .absolute = buffer.value_or("absolute", 0.0),
                                    .typical = buffer.value_or("typical", 0.0),
                                    .largest_error = buffer.value_or("largest_error", 0.0)});
  }
}

}  // namespace

Results parse_results(std::string_view text, const std::string& origin) {
  std::vector<Trial> trials;
  std::array<std::string, 2> keys;
  // A tree of all trials would take ten times the memory.
  const Json json =
      parse_json(text, origin, [&](int depth, Json::parse_event_t event, Json& parsed) {
        if (event == Json::parse_event_t::key && depth <= 2) keys.at(depth - 1) = parsed;
        if (event == Json::parse_event_t::key && depth == 1) return parsed != "results";
        if (event != Json::parse_event_t::object_end || depth != 3 || keys[0] != "hiptune" ||
            keys[1] != "trials")
          return true;
        trials.push_back(
            read_trial({parsed, origin, fmt::format("hiptune.trials[{}]", trials.size())}));
        return false;
      });
  const JsonPlace file(json, origin);
  const std::optional<JsonPlace> own = file.find("hiptune");
  if (!own) file.fail("not a results file of hiptune: it has no key 'hiptune'");
  own->require_format(kResultsFormat);
  Results results{stored_run(file, *own)};
  if (!own->at("trials").items().empty()) own->at("trials").fail("expected a list of objects");
  for (const Trial& trial : trials) {
    if (!std::ranges::equal(trial.parameters, results.run.parameters, {},
                            &Assignment::value_type::first, &Parameter::name))
      own->at("trials").fail(
          fmt::format("number {} has other parameters than the file", &trial - trials.data() + 1));
  }
  // Files from before trials had a kernel of their own name one for all.
  const std::string kernel = file.value_or("best_kernel", std::string());
  for (Trial& trial : trials) {
    if (trial.kernel.empty() && trial.timing) trial.kernel = kernel;
  }
  results.trials = std::move(trials);
  results.final_round = stored_final_round(*own, results.trials);
  if (const auto verification = own->find("verification"))
    read_verification(*verification, results);
  results.stop_reason = enum_at<StopReason>(*own, "stopped");
  results.remarks = own->value_or("remarks", results.remarks);
  results.warnings = own->value_or("warnings", results.warnings);
  if (const auto seconds = own->find("seconds")) results.wall_s = seconds->value_or("wall", 0.0);
  results.date = own->at("date").text();
  results.file = origin;
  return results;
}

Results read_results(const Path& path) {
  return parse_results(read_gzip_or_text(path, kMaxResultsBytes), path);
}

}  // namespace hiptune
