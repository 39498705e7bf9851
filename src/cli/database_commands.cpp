// The commands under `db`.
#include "cli/commands.hpp"
#include "cli/file_arguments.hpp"
#include "report/overview.hpp"
#include "support/figures.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

Query query_of(const Request& request) {
  const Options& options = request.options;
  return {.kernel = request.kernel,
          .precision = options.precision,
          .device = request.query,
          .sizes = options.sizes,
          .scalars = options.scalars,
          .method = request.names_method ? std::optional(options.timing) : std::nullopt,
          .objective = options.objective};
}

bool is_selected(const Record& record, const Request& request) {
  const Options& options = request.options;
  const auto fits = [](const std::string& wanted, const std::string& own) {
    return wanted.empty() || wanted == own;
  };
  const int units = request.query.compute_units;
  return fits(request.kernel, record.kernel) && fits(request.query.device, record.device.name) &&
         fits(plain_architecture(request.query.architecture), record.device.architecture) &&
         options.precision.value_or(record.precision) == record.precision &&
         (units == 0 || units == record.device.compute_units) &&
         (!request.names_objective || options.objective == record.objective) &&
         has_circumstances(record, query_of(request)) &&
         std::ranges::all_of(options.sizes, [&](const auto& size) {
           return std::ranges::count(record.sizes, size) > 0;
         });
}

ExitCode add_records(const Request& request, Console& console) {
  std::vector<Record> records;
  for (const Path& file : results_files(request.inputs)) {
    if (!records.emplace_back(record_from_file(file)).device.is_gpu() && !request.allow_cpu)
      throw InputError(fmt::format(
          "{}: its times are a CPU's, and say nothing about a GPU; --allow-cpu takes them",
          file.string()));
  }
  // A run that is added after an earlier one can tell best which of its rows it has superseded.
  std::ranges::stable_sort(records, {}, &Record::date);
  std::vector<std::string> lines;
  Database::update(request.input, [&](Database& database) {
    for (Record& record : records)
      std::ranges::move(database.add(std::move(record)), std::back_inserter(lines));
  });
  for (const std::string& line : lines) console.note(line);
  return kDone;
}

ExitCode remove_records(const Request& request, Console& console) {
  const Options& options = request.options;
  if ((request.kernel + request.query.device + request.query.architecture).empty() &&
      !options.precision && options.sizes.empty() && options.scalars.empty() &&
      request.query.compute_units == 0 && !request.names_method && !request.names_objective)
    throw InputError("say what to remove, by --kernel, --precision, --device, --arch or --size");
  std::vector<std::string> lines;
  Database::update(request.input, [&](Database& database) {
    lines = database.remove([&](const Record& record) { return is_selected(record, request); });
    if (lines.empty()) throw Error(fmt::format("{}: no record matches", request.input));
  });
  for (const std::string& line : lines) console.note(line);
  return kDone;
}

const char* state_of(const Record& record, const Database& database) {
  if (database.is_outdated(record)) return "other parameters";
  if (database.has_older_source(record)) return "older source";
  if (database.source_state(record) == SourceState::unknown) return "older hash";
  if (!record.verified) return "unverified";
  return database.has_other_compiler(record) ? "other compiler" : "current";
}

ExitCode list_records(const Request& request, Console& console) {
  const Database database = Database::read(request.input);
  std::map<std::string, std::set<int>> compute_units;
  for (const auto& [key, record] : database.records())
    compute_units[record.device.name].insert(record.device.compute_units);
  std::vector<OverviewRow> rows{{"kernel", "precision", "device", "architecture", "sizes", "date",
                                 "time", "state", "best", "compiler", "tuned with"}};
  for (const auto& [key, record] : database.records()) {
    if (!is_selected(record, request)) continue;
    std::string circumstances = record.circumstances();
    if (compute_units[record.device.name].size() > 1) {
      circumstances += (circumstances.empty() ? "" : ", ") +
                       counted(record.device.compute_units, "compute unit");
    }
    rows.push_back({record.kernel, std::string(record.precision.name), record.device.name,
                    record.device.architecture, describe(record.sizes),
                    record.date.substr(0, record.date.find('T')),
                    significant(record.timing.time) + " ms", state_of(record, database),
                    describe(record.parameters(record.rows[0])), record.compiler, circumstances});
  }
  // Records of format 1 have nothing for the last two columns.
  for (int i = 0; i < 2; ++i) {
    if (std::any_of(rows.begin() + 1, rows.end(),
                    [](const auto& row) { return !row.back().empty(); }))
      break;
    for (OverviewRow& row : rows) row.pop_back();
  }
  print_columns(std::move(rows), console);
  return kDone;
}

Match match_in(const Database& database, const Request& request) {
  const Query query = query_of(request);
  std::optional<Match> match;
  try {
    match = database.lookup(query);
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", request.input, error.what()));
  }
  if (match) return *match;
  throw Error(fmt::format("{}: {}; tune it", request.input, database.why_no_match(query)));
}

ExitCode look_up(const Request& request) {
  const Database database = Database::read(request.input);
  const Match match = match_in(database, request);
  const Record& record = *match.record;
  Json answer{{"kernel", record.kernel},
              {"precision", record.precision.name},
              {"parameters", object_of(match.parameters)},
              {"match",
               {{"level", name_of(match.level)},
                {"size", match.exact_size ? "exact" : "nearest"},
                {"source", name_of(database.source_state(record))},
                {"verified", record.verified},
                {"checked", match.is_checked}}},
              {"measured",
               {{"device", record.device.name},
                {"architecture", record.device.architecture},
                {"sizes", object_of(record.sizes)},
                {"date", record.date},
                {"time_ms", match.time_ms}}}};
  Json& measured = answer["measured"];
  if (!record.scalars.empty()) measured["scalars"] = object_of(record.scalars);
  if (record.method) {
    measured.update({{"compute_units", record.device.compute_units},
                     {"timer", name_of(record.method->timer)},
                     {"cache", name_of(record.method->cache)},
                     {"statistic", name_of(record.method->statistic)},
                     {"iters_inner", record.method->iters_inner}});
  }
  if (!record.compiler.empty()) {
    measured["compiler"] = record.compiler;
    answer["match"]["compiler"] = database.has_other_compiler(record) ? "other" : "current";
  }
  print(json_text(answer, 2) + '\n');
  return kDone;
}

/// A record of format 1 does not know its scalars or its method, so it stands for any.
const Record* counterpart(const Record& record, const Database& other) {
  const std::map<std::string, Record>& records = other.records();
  if (const auto same = records.find(record.key()); same != records.end()) return &same->second;
  const std::string brief = record.brief_key() + ' ';
  for (auto entry = records.lower_bound(brief);
       entry != records.end() && entry->first.starts_with(brief); ++entry) {
    const Record& found = entry->second;
    if ((found.sequence == 0 || record.sequence == 0) && found.objective == record.objective)
      return &found;
  }
  return nullptr;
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
    const Record* const earlier = counterpart(now, before);
    if (earlier == nullptr) {
      rows.push_back({"new", "-", significant(now.timing.time), "-", now.title()});
      continue;
    }
    const Timing& then = earlier->timing;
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
    if (counterpart(then, after) == nullptr)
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
    default:
      return compare_databases(request, console);
  }
}

}  // namespace hiptune
