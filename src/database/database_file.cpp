// Reads and writes a database's file.
#include <fmt/format.h>

#include "database/record.hpp"
#include "results/results_file.hpp"
#include "results/trial_json.hpp"
#include "support/embedded.hpp"
#include "support/file_lock.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

/// Each format only adds keys, so one reader serves all.
constexpr int kDatabaseFormat = 3;

bool is_built_in(const std::string& kernel) {
  return embedded_files().contains(fmt::format("tuners/{}.json", kernel));
}

/// Returns a row's values, and the cell that follows them.
std::pair<Value::List, JsonPlace> split_row(const JsonPlace& row, std::string_view last) {
  const std::vector<JsonPlace> cells = row.items();
  if (cells.empty()) row.fail(fmt::format("a row ends in its {}", last));
  Value::List values;
  for (std::size_t i = 0; i + 1 < cells.size(); ++i) values.push_back(cells[i].value());
  return {std::move(values), cells.back()};
}

void read_rows(const JsonPlace& place, Record& record) {
  for (const JsonPlace& item : place.items("passes")) {
    Value::List& values = record.rows.emplace_back().values;
    for (const JsonPlace& value : item.items()) values.push_back(value.value());
  }
  for (const JsonPlace& item : place.items("rows")) {
    const auto [values, time] = split_row(item, "time");
    record.rows.push_back({values, time.as<double>()});
  }
  for (const JsonPlace& item : place.items("failures")) {
    const auto [values, status] = split_row(item, "status");
    record.failures.push_back({values, from_name<Status>(status.text(), "status", item.where())});
  }
  for (const JsonPlace& item : place.items("tried_values")) {
    Value::List& values = record.tried_values.emplace_back();
    for (const JsonPlace& value : item.items()) values.push_back(value.value());
  }
}

/// Reads the keys that a record and a check have in common.
Record stored_entry(const JsonPlace& place) {
  Record record{.kernel = place.at("kernel").text(),
                .precision = find_precision(place.at("precision").value().display(), place.where()),
                .vendor = place.at("vendor").text(),
                .device = read_device(place.at("device")),
                .sizes = read_sizes(place),
                .date = place.at("date").text(),
                .source_hash = place.at("source_hash").text(),
                .verified = place.at("verified").as<bool>(),
                .conditions = place.at("conditions").as<std::vector<std::string>>(),
                .names = place.at("parameters").as<std::vector<std::string>>(),
                .method = read_method(place),
                .compiler = place.value_or("compiler", std::string()),
                .objective = read_objective(place),
                .choices = place.value_or("choices", std::vector<std::string>()),
                .problem_hash = place.value_or("problem_hash", std::string()),
                .sequence = place.value_or("sequence", std::int64_t{0}),
                .evidence = read_evidence(place)};
  if (const auto scalars = place.find("scalars")) {
    for (const auto& [name, value] : scalars->members())
      record.scalars.emplace_back(name, value.value());
  }
  record.scalars = plain_scalars(record.scalars);
  read_rows(place, record);
  return record;
}

Record stored_record(const JsonPlace& place, ParsedConditions& parsed) {
  Record record = stored_entry(place);
  const std::optional<Timing> timing = read_timing(place.at("best"));
  if (!timing) place.at("best").fail("the key 'time_ms' is missing");
  record.timing = *timing;
  // Each built-in tuner has always taken any size, though its records did not say so.
  if (record.evidence.is_of_older_kind() && is_built_in(record.kernel))
    record.evidence.any_size = true;
  validate(record, place.where(), parsed);
  return record;
}

/// Each row has a line of its own, so that a change shows well in version control.
template <class Row, class LastCell>
std::string rows_text(const std::vector<Row>& rows, LastCell last_cell) {
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    Json cells = row.values;
    cells.push_back(last_cell(row));
    lines.push_back(json_text(cells));
  }
  return fmt::format("[\n        {}\n      ]", fmt::join(lines, ",\n        "));
}

Json head_of(const Record& record) {
  Json head{{"kernel", record.kernel},
            {"precision", record.precision.name},
            {"vendor", record.vendor},
            {"device", json_of(record.device)},
            {"sizes", object_of(record.sizes)}};
  if (!record.choices.empty()) head["choices"] = record.choices;
  if (!record.scalars.empty()) head["scalars"] = object_of(record.scalars);
  if (record.method) head["timing"] = json_of(*record.method);
  if (!record.objective.is_least_time()) head["objective"] = json_of(record.objective);
  if (!record.compiler.empty()) head["compiler"] = record.compiler;
  head["date"] = record.date;
  if (record.sequence != 0) head["sequence"] = record.sequence;
  head["source_hash"] = record.source_hash;
  if (!record.problem_hash.empty()) head["problem_hash"] = record.problem_hash;
  head.update({{"verified", record.verified},
               {"conditions", record.conditions},
               {"parameters", record.names}});
  if (!record.tried_values.empty()) head["tried_values"] = record.tried_values;
  if (!record.evidence.is_of_older_kind()) head["evidence"] = json_of(record.evidence);
  return head;
}

/// A check takes one line.
std::string check_text(const Record& check) {
  Json json = head_of(check);
  json["passes"] = Json::array();
  for (const Record::Row& row : check.rows) json["passes"].push_back(row.values);
  for (const Record::Failure& failure : check.failures) {
    json["failures"].push_back(failure.values);
    json["failures"].back().push_back(name_of(failure.status));
  }
  return "    " + json_text(json);
}

std::string record_text(const Record& record) {
  Json head = head_of(record);
  head["best"] = json_of(record.timing);
  std::string text = "    {\n";
  for (const auto& entry : head.items())
    text += fmt::format("      {}: {},\n", json_text(entry.key()), json_text(entry.value()));
  text += "      \"rows\": " +
          rows_text(record.rows, [](const Record::Row& row) { return row.time_ms; });
  if (!record.failures.empty()) {
    text += ",\n      \"failures\": " + rows_text(record.failures, [](const Record::Failure& row) {
              return name_of(row.status);
            });
  }
  return text + "\n    }";
}

}  // namespace

Database Database::read(const Path& path) {
  const Json json = parse_json(read_text(path, kMaxResultsBytes), path.string());
  const JsonPlace file(json, path);
  if (!file.find("records")) file.fail("not a database of hiptune: it has no key 'records'");
  file.require_format(kDatabaseFormat);
  Database database;
  ParsedConditions parsed;
  for (const JsonPlace& item : file.at("records").items()) {
    Record record = stored_record(item, parsed);
    const std::string key = record.key();
    if (!database.records_.emplace(key, std::move(record)).second)
      item.fail("an earlier record has the same kernel, precision, device and sizes");
  }
  for (const JsonPlace& item : file.items("checks")) {
    Record check = stored_entry(item);
    validate_check(check, item.where());
    const std::string key = check_key(check);
    database.checks_[key] = std::move(check);
  }
  database.find_newest();
  return database;
}

void Database::write(const Path& path) const {
  const auto list_of = [](const std::map<std::string, Record>& entries, const auto& text_of) {
    std::string text;
    for (const auto& [key, entry] : entries) text += (text.empty() ? "" : ",\n") + text_of(entry);
    return "[\n" + text + "\n  ]";
  };
  replace_file(
      path, fmt::format("{{\n  \"format\": {},\n  \"records\": {}{}\n}}\n", kDatabaseFormat,
                        list_of(records_, record_text),
                        checks_.empty() ? "" : ",\n  \"checks\": " + list_of(checks_, check_text)));
}

void Database::update(const Path& path, const std::function<void(Database&)>& change) {
  require_writable(path);
  const FileLock lock(path);
  Database database =
      std::filesystem::exists(path) && !std::filesystem::is_empty(path) ? read(path) : Database();
  change(database);
  database.write(path);
}

}  // namespace hiptune
