// Makes a record of a run of ours, or of one of CLBlast's files.
#include <fmt/format.h>

#include <algorithm>

#include "database/record.hpp"
#include "results/clblast_file.hpp"
#include "results/results_file.hpp"
#include "support/date.hpp"

namespace hiptune {
namespace {

Value::List values_of(const Trial& trial) {
  Value::List values;
  for (const auto& entry : trial.parameters) values.push_back(entry.second);
  return values;
}

void keep_rows(const Results& results, Record& record) {
  const std::vector<Trial>& trials = results.trials;
  const std::vector<std::size_t> order = results.winner_first();
  for (const auto& entry : trials[order[0]].parameters) record.names.push_back(entry.first);
  std::set<std::string> kept;
  for (const std::size_t index : order) {
    if (kept.size() == kMostRows) break;
    // Runs of version 0.1 audited no row, not even the winner.
    if (trials[order[0]].audited && !trials[index].audited) continue;
    if (kept.insert(describe(trials[index].parameters)).second)
      record.rows.push_back({values_of(trials[index]), trials[index].timing->time});
  }
}

void keep_verdicts(const std::vector<Trial>& trials, Record& record) {
  record.tried_values.resize(record.names.size());
  for (const Trial& trial : trials) {
    const Value::List values = values_of(trial);
    if (!record.tried.insert(configuration_key(record, values)).second) continue;
    if (trial.status != Status::ok && trial.status != Status::pruned)
      record.failures.push_back({values, trial.status});
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::ranges::count(record.tried_values.at(i), values[i]) == 0)
        record.tried_values[i].push_back(values[i]);
    }
  }
}

/// Before version 0.3, a row that differed from the baseline passed with a message.
Results with_differences_failed(Results results) {
  for (Trial& trial : results.trials) {
    if (trial.status != Status::ok || trial.message.empty()) continue;
    trial.status = Status::wrong_result;
    trial.timing.reset();
  }
  std::erase_if(results.final_round.finalists,
                [&](const Finalist& finalist) { return !results.trials[finalist.trial].timing; });
  return results;
}

Record completed(Record record, const Results& results, const std::string& file) {
  const std::optional<Finalist> best = results.best();
  if (!best) throw InputError(fmt::format("{}: no configuration passed in it", file));
  record.timing = best->timing;
  keep_rows(results, record);
  keep_verdicts(results.trials, record);
  record.device.architecture = plain_architecture(record.device.architecture);
  record.scalars = plain_scalars(record.scalars);
  validate(record, file);
  return record;
}

Record clblast_record(const JsonPlace& file) {
  Record record{.kernel = "clblast_" + file.at("kernel_family").text(),
                .precision = find_precision(file.at("precision").value().display(),
                                            file.at("precision").where()),
                // Its files do not say when they were made.
                .date = present_date()};
  const bool is_cpu = lower_case(file.at("clblast_device_type").text()) == "cpu";
  record.vendor = is_cpu ? "cpu" : lower_case(file.at("clblast_device_vendor").text());
  record.device = {is_cpu                      ? Backend::cpu
                   : record.vendor == "nvidia" ? Backend::nvidia
                                               : Backend::amd,
                   file.at("clblast_device_name").text(),
                   file.at("clblast_device_architecture").text()};
  if (const auto units = file.find("device_compute_units"))
    record.device.compute_units = static_cast<int>(units->expression().integer({}, 0));
  for (const auto& [name, value] : clblast_arguments(file)) {
    if (name == "alpha" || name == "beta") {
      record.scalars.emplace_back(name, value);
    } else {
      record.sizes.emplace_back(name, file.at("arg_" + name).expression().integer({}, 1));
    }
  }
  return completed(std::move(record), {.trials = clblast_trials(file)}, file.where());
}

}  // namespace

Record record_of(const Results& results) {
  const RunInfo& run = results.run;
  const std::string file = results.file.value_or(run.name);
  if (run.kind != RunKind::tune)
    throw InputError(
        fmt::format("{}: it is of `hiptune {}`, which times nothing", file, name_of(run.kind)));
  Record record{.kernel = run.name,
                .precision = run.precision,
                .vendor = std::string(name_of(run.target.backend)),
                .device = run.target,
                .sizes = run.sizes,
                .date = results.date,
                .source_hash = run.source_hash,
                .verified = run.verified,
                .conditions = run.constraints,
                .scalars = run.constant_scalars,
                .method = run.method,
                .compiler = compiler_version(run.compiler),
                .objective = run.objective,
                .choices = run.choices,
                .problem_hash = run.problem_hash,
                .evidence = run.evidence};
  record.conditions.insert(record.conditions.end(), run.offers.begin(), run.offers.end());
  if (run.verified) return completed(std::move(record), results, file);
  return completed(std::move(record), with_differences_failed(results), file);
}

Record record_from_file(const Path& path) {
  const std::string text = read_gzip_or_text(path, kMaxResultsBytes);
  if (text.find("\"hiptune\"") != std::string::npos) return record_of(parse_results(text, path));
  return clblast_record({parse_json(text, path.string()), path});
}

}  // namespace hiptune
