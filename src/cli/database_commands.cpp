#include "cli/database_commands.hpp"

#include <set>

#include "cli/files.hpp"
#include "database/header.hpp"
#include "problem/value_json.hpp"
#include "report/overview.hpp"
#include "support/figures.hpp"

namespace hiptune {
namespace {

bool is_selected(const Record& record, const Request& request) {
  const Choices& choices = request.options.choices;
  const auto fits = [](const std::string& wanted, const std::string& own) {
    return wanted.empty() || wanted == own;
  };
  return fits(request.kernel, record.kernel) && fits(request.asker.device, record.device.name) &&
         fits(plain_architecture(request.asker.architecture), record.device.architecture) &&
         choices.precision.value_or(record.precision) == record.precision &&
         std::ranges::all_of(choices.sizes, [&](const auto& size) {
           return std::ranges::count(record.sizes, size) > 0;
         });
}

ExitCode add_records(const Request& request, Console& console) {
  std::vector<Record> records;
  for (const Path& file : results_files(request.inputs)) {
    if (records.emplace_back(record_from_file(file)).device.backend == Backend::cpu &&
        !request.allow_cpu)
      throw InputError(
          "{}: its times are a CPU's, and say nothing about a GPU; --allow-cpu takes them",
          file.string());
  }
  std::vector<std::string> lines;
  Database::update(request.input, [&](Database& database) {
    for (Record& record : records)
      std::ranges::move(database.add(std::move(record)), std::back_inserter(lines));
  });
  for (const std::string& line : lines) console.note(line);
  return kDone;
}

ExitCode remove_records(const Request& request, Console& console) {
  const Choices& choices = request.options.choices;
  if ((request.kernel + request.asker.device + request.asker.architecture).empty() &&
      !choices.precision && choices.sizes.empty())
    throw InputError("say what to remove, by --kernel, --precision, --device, --arch or --size");
  std::vector<std::string> lines;
  Database::update(request.input, [&](Database& database) {
    lines = database.remove([&](const Record& record) { return is_selected(record, request); });
    if (lines.empty()) throw Error("{}: no record matches", request.input);
  });
  for (const std::string& line : lines) console.note(line);
  return kDone;
}

ExitCode list_records(const Request& request, Console& console) {
  const Database database = Database::read(request.input);
  std::vector<OverviewRow> rows{
      {"kernel", "precision", "device", "architecture", "sizes", "date", "time", "state", "best"}};
  for (const auto& [key, record] : database.records()) {
    if (!is_selected(record, request)) continue;
    const char* const state = database.is_outdated(record)        ? "other parameters"
                              : database.has_older_source(record) ? "older source"
                              : record.verified                   ? "current"
                                                                  : "unverified";
    rows.push_back({record.kernel, std::string(record.precision.name), record.device.name,
                    record.device.architecture, describe(record.sizes),
                    record.date.substr(0, record.date.find('T')),
                    significant(record.timing.time) + " ms", state,
                    describe(record.parameters(record.rows[0]))});
  }
  print_columns(std::move(rows), console);
  return kDone;
}

const Record& newest_of_kernel(const Database& database, const Request& request) {
  std::set<std::string> kernels;
  std::map<std::string_view, Precision> precisions;
  for (const auto& [key, record] : database.records()) {
    kernels.insert(record.kernel);
    if (record.kernel == request.kernel) precisions[record.precision.name] = record.precision;
  }
  if (precisions.empty())
    throw Error("{}: {}", request.input,
                unknown_name("kernel", request.kernel, {kernels.begin(), kernels.end()}));
  const Precision precision = request.options.choices.precision.value_or(
      precisions.size() == 1 ? precisions.begin()->second : find_precision("32", {}));
  if (const Record* newest = database.newest(request.kernel, precision)) return *newest;
  throw Error("{}: {} has no record in precision {}", request.input, request.kernel,
              precision.name);
}

ExitCode look_up(const Request& request) {
  const Database database = Database::read(request.input);
  const Shelf shelf(database, newest_of_kernel(database, request), request.asker);
  const std::optional<Found> found = shelf.find(request.options.choices.sizes);
  if (!found)
    throw Error("{}: no configuration of {} meets its constraints there; tune it", request.input,
                request.kernel);
  const Record& record = *found->pick.record;
  write_or_print(std::nullopt,
                 json_text({{"kernel", record.kernel},
                            {"precision", record.precision.name},
                            {"parameters", object_of(record.parameters(*found->pick.row))},
                            {"match",
                             {{"level", name_of(found->point->level)},
                              {"size", found->exact ? "exact" : "nearest"},
                              {"source", database.has_older_source(record) ? "older" : "current"},
                              {"verified", record.verified}}},
                            {"measured",
                             {{"device", record.device.name},
                              {"architecture", record.device.architecture},
                              {"sizes", object_of(record.sizes)},
                              {"date", record.date},
                              {"time_ms", found->pick.time_ms()}}}},
                           2) +
                     '\n');
  return kDone;
}

/// Two runs of one kernel differ by more than either's samples show.
bool is_clearly_slower(const Timing& a, const Timing& b) {
  constexpr double kBetweenRuns = 1.02;
  return a.time > kBetweenRuns * b.time && a.low > b.high;
}

ExitCode compare_databases(const Request& request, Console& console) {
  const Database before = Database::read(request.input);
  const Database after = Database::read(request.inputs[0]);
  std::vector<OverviewRow> rows{{"verdict", "old ms", "new ms", "change", "record"}};
  int same = 0;
  int slower = 0;
  for (const auto& [key, now] : after.records()) {
    if (!before.records().contains(key)) {
      rows.push_back({"new", "-", significant(now.timing.time), "-", now.title()});
      continue;
    }
    const Timing& then = before.records().at(key).timing;
    const bool worse = is_clearly_slower(now.timing, then);
    if (!worse && !is_clearly_slower(then, now.timing)) {
      ++same;
      continue;
    }
    slower += worse ? 1 : 0;
    rows.push_back({worse ? "slower" : "faster", significant(then.time),
                    significant(now.timing.time),
                    fmt::format("{:+.1f}%", 100 * (now.timing.time / then.time - 1)), now.title()});
  }
  for (const auto& [key, then] : before.records()) {
    if (!after.records().contains(key))
      rows.push_back({"gone", significant(then.timing.time), "-", "-", then.title()});
  }
  if (rows.size() > 1) print_columns(std::move(rows), console);
  console.note(fmt::format("{}; {} within the noise", counted(slower, "regression"), same));
  return slower > 0 ? kFailed : kDone;
}

}  // namespace

ExitCode run_database_command(const Request& request, Console& console) {
  switch (request.command) {
    case Command::db_add:
      return add_records(request, console);
    case Command::db_lookup:
      return look_up(request);
    case Command::db_list:
      return list_records(request, console);
    case Command::db_remove:
      return remove_records(request, console);
    case Command::db_diff:
      return compare_databases(request, console);
    default:
      write_or_print(request.options.output, header_text(Database::read(request.input)));
      return kDone;
  }
}

}  // namespace hiptune
