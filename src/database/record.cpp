#include "database/record.hpp"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "problem/value_json.hpp"
#include "results/results_file.hpp"
#include "results/trial_json.hpp"
#include "support/date.hpp"

namespace hiptune {
namespace {

/// Enough to find one that suits another size, or several devices.
constexpr std::size_t kMostRows = 100;

void keep_rows(const Results& results, Record& record) {
  const std::vector<Trial>& trials = results.trials;
  const std::vector<std::size_t> order = results.winner_first();
  for (const auto& entry : trials[order[0]].parameters) record.names.push_back(entry.first);
  std::set<std::string> kept;
  for (const std::size_t index : order) {
    if (kept.size() == kMostRows) break;
    if (!kept.insert(describe(trials[index].parameters)).second) continue;
    Record::Row& row = record.rows.emplace_back(Record::Row{{}, trials[index].timing->time});
    for (const auto& entry : trials[index].parameters) row.values.push_back(entry.second);
  }
}

Record own_record(const Results& results, const std::string& file) {
  const RunInfo& run = results.run;
  const std::optional<Finalist> best = results.best();
  if (run.kind != RunKind::tune)
    throw InputError("{}: it is of `hiptune {}`, which times nothing", file, name_of(run.kind));
  if (!best) throw InputError("{}: no configuration passed in it", file);
  Record record{run.name,        run.precision, std::string(name_of(run.target.backend)),
                run.target,      run.sizes,     results.date,
                run.source_hash, run.verified,  run.constraints};
  record.conditions.insert(record.conditions.end(), run.offers.begin(), run.offers.end());
  record.timing = best->timing;
  keep_rows(results, record);
  return record;
}

Trial clblast_trial(const JsonPlace& item, const Precision& precision) {
  const auto time = item.at("time").as<double>();
  if (time <= 0) item.at("time").fail("a time must be positive");
  Trial trial{.timing = Timing{time, time, time, 1}};
  for (const auto& [name, value] : item.at("parameters").members()) {
    if (name != "PRECISION") {
      trial.parameters.emplace_back(name, value.value());
    } else if (value.json() != precision.code) {
      value.fail(fmt::format("the file's precision is {}", precision.name));
    }
  }
  std::ranges::sort(trial.parameters, {}, &Assignment::value_type::first);
  return trial;
}

Record clblast_record(const JsonPlace& file) {
  Record record{
      "clblast_" + file.at("kernel_family").text(),
      find_precision(file.at("precision").value().display(), file.at("precision").where())};
  const bool is_cpu = lower_case(file.at("clblast_device_type").text()) == "cpu";
  record.vendor = is_cpu ? "cpu" : lower_case(file.at("clblast_device_vendor").text());
  record.device = {is_cpu                      ? Backend::cpu
                   : record.vendor == "nvidia" ? Backend::nvidia
                                               : Backend::amd,
                   file.at("clblast_device_name").text(),
                   file.at("clblast_device_architecture").text()};
  // Its files do not say when they were made.
  record.date = present_date();
  for (const auto& [key, value] : file.members()) {
    if (!key.starts_with("arg_") || key == "arg_alpha" || key == "arg_beta") continue;
    record.sizes.emplace_back(key.substr(4), value.expression().integer({}, 1));
  }
  Results results;
  const std::vector<JsonPlace> items = file.at("results").items();
  for (const JsonPlace& item : items) {
    results.trials.push_back(clblast_trial(item, record.precision));
    if (item.at("kernel").json() != items[0].at("kernel").json() ||
        !std::ranges::equal(results.trials[0].parameters, results.trials.back().parameters, {},
                            &Assignment::value_type::first, &Assignment::value_type::first))
      item.fail("it has another kernel or other parameters than the first");
  }
  if (items.empty()) file.at("results").fail("there are none");
  record.timing = results.best()->timing;
  keep_rows(results, record);
  return record;
}

}  // namespace

std::string Record::key() const {
  Assignment sorted = sizes;
  std::ranges::sort(sorted, {}, &Assignment::value_type::first);
  std::string text = json_text(Json::array(
      {kernel, precision.name, vendor, device.architecture, device.name, device.wave_size}));
  // Padded, so that keys sort by size.
  for (const auto& [name, size] : sorted)
    text += fmt::format("{}{:020}", json_text(name), size.integer());
  return text;
}

std::string Record::title() const {
  return one_line(fmt::format("{} in precision {} on {}{}{}", kernel, precision.name, device.name,
                              sizes.empty() ? "" : " at ", describe(sizes)));
}

Assignment Record::parameters(const Row& row) const {
  Assignment parameters;
  for (const Value& value : row.values) parameters.emplace_back(names[parameters.size()], value);
  return parameters;
}

std::vector<std::string> Record::names_beyond(const Record& other) const {
  std::vector<std::string> beyond;
  for (const std::string& name : names) {
    if (std::ranges::count(other.names, name) == 0) beyond.push_back(name);
  }
  for (const auto& [name, size] : sizes) {
    if (std::ranges::count(other.sizes, name, &Assignment::value_type::first) == 0)
      beyond.push_back(name);
  }
  return beyond;
}

std::string plain_architecture(std::string_view architecture) {
  const std::string plain = lower_case(trimmed(architecture.substr(0, architecture.find(':'))));
  return std::regex_replace(plain, std::regex(R"(^sm(\d{1,2})\.(\d)$)"), "sm_$1$2");
}

Record record_from_file(const Path& path) {
  const std::string text = read_text(path, kMaxResultsBytes);
  Record record = text.find("\"hiptune\"") != std::string::npos
                      ? own_record(parse_results(text, path), path)
                      : clblast_record({parse_json(text, path.string()), path});
  record.device.architecture = plain_architecture(record.device.architecture);
  validate(record, path);
  return record;
}

void validate(const Record& record, const std::string& origin) {
  if (!std::regex_match(record.date.substr(0, 21),
                        std::regex(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)")))
    throw InputError("{}: the date is not like 2026-01-31T23:59:00Z", origin);
  if (record.rows.empty()) throw InputError("{}: it has no configuration", origin);
  for (const Record::Row& row : record.rows) {
    if (row.values.size() != record.names.size() ||
        std::ranges::any_of(row.values, &Value::is_list) || row.time_ms <= 0)
      throw InputError("{}: a configuration needs a positive time and one value for each parameter",
                       origin);
  }
  const Scope scope =
      extended(extended(built_in_names(record.device, record.precision), record.sizes),
               record.parameters(record.rows[0]));
  for (const std::string& text : record.conditions) Expression(text, origin).evaluate(scope);
}

}  // namespace hiptune
