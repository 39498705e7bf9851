#include "hiptune/option_table.hpp"

#include <climits>

#include "engine/option_rows.hpp"

namespace hiptune {
namespace option_rows {
namespace {

/// Separates a flag's list, and leaves a binding's as it is.
Value::List listed(const Value& value) {
  if (!value.is_text()) return items_in(value);
  Value::List items;
  for (const std::string_view item : split(value.text(), ','))
    items.emplace_back(std::string(item));
  return items;
}

bool says(const Value& value, std::string_view word) { return lower_case(value.display()) == word; }

void set_precisions(Settings& all, const Value& value, Text where) {
  std::vector<Precision>& precisions = all.sweep.series.precisions;
  for (const Value& name : listed(says(value, "all") ? "16,bf16,32,64,3232,6464" : value))
    precisions.push_back(find_precision(name.display(), where));
  if (!precisions.empty()) all.options.precision = precisions.front();
}

void set_backend(Settings& all, const Value& value, Text where) {
  if (!says(value, "auto"))
    all.session.backend = from_name<Backend>(value.display(), "backend", where);
}

void set_devices(Settings& all, const Value& value, Text where) {
  all.session.devices.emplace();
  for (const Value& index : says(value, "all") ? Value::List{} : listed(value))
    all.session.devices->push_back(
        static_cast<int>(whole_number(index.display(), where, 0, INT_MAX)));
}

void set_objectives(Settings& all, const Value& value, Text where) {
  const Value::List names = listed(value);
  if (names.empty() || names.size() > 2) throw InputError(where + ": give one objective, or two");
  all.options.objective = Objective::parse(text_in(names[0], where));
  if (names.size() == 2) all.options.second_objective = Objective::parse(text_in(names[1], where));
  all.options.overrides_objectives = true;
}

void add_metric(Settings& all, const Value& pair, Text where) {
  const std::string& name = pair.list()[0].text();
  all.options.metrics.push_back(
      {name, Expression(text_in(pair.list()[1], where), where + ' ' + name)});
}

void add_warm_starts(Settings& all, const Value& files, Text where) {
  for (const Value& file : items_in(files))
    all.options.warm_start.push_back(read_recording(text_in(file, where)));
}

void add_databases(Settings& all, const Value& files, Text where) {
  for (const Value& file : items_in(files))
    all.options.databases.emplace_back(text_in(file, where));
}

void drop_cache(Settings& all, const Value& value, Text where) {
  if (from_value<bool>(value, {}, where)) all.session.cache_folder.reset();
}

#define HIPTUNE_AT(path) (+[](Settings & all) -> auto& { return all.path; })

std::vector<OptionRow> make_table() {
  using enum OptionRow::Commands;
  using enum OptionRow::Form;
  constexpr unsigned kTimes = tune | sweep;
  constexpr unsigned kCompiles = check | kTimes;
  constexpr unsigned kProblem = space | kCompiles;
  constexpr unsigned kSearches = replay | kCompiles;
  constexpr std::int64_t kMostLaunches = 1'000'000;
  // clang-format off
  return {
    by_name({"SweepOptions::ranges", "--range", "ranges", sweep, "Sweep", "NAME=FROM:STEP:TO",
             "Or FROM:x2:TO, or N,N,...; several advance together"}, HIPTUNE_AT(sweep.ranges), size_range),
    typed({"SweepOptions::cross", "--cross", "cross", sweep, "Sweep", "",
           "Tunes every combination of the ranges"}, HIPTUNE_AT(sweep.cross)),
    typed({"SweepOptions::keep", "--keep", "keep", sweep, "Sweep", "N",
           "Finds so many configurations that together serve the shapes best"}, HIPTUNE_AT(sweep.keep), {1, 1024}),
    by_name({"SweepOptions::variants", "--each", "each", sweep, "Sweep", "NAME=V1,V2",
             "One series for each of a parameter's values"}, HIPTUNE_AT(sweep.variants), value_list),
    typed({"SweepOptions::fixed", "--fixed", "fixed", sweep, "Sweep", "",
           "No search: times what --set and --warm-start's winner leave"}, HIPTUNE_AT(sweep.fixed)),

    custom({"Options::precision", "--precision", "precision", kProblem, "Problem", "P",
            "16, 32, 64, 3232, 6464, bf16, or a name such as float. For `tune all` and `sweep`: a list, or all"},
           set_precisions),
    by_name({"Options::sizes", "--size", "sizes", kProblem, "Problem", "NAME=N",
             "A problem size"}, HIPTUNE_AT(options.sizes), size_value),
    by_name({"Options::scalars", "--arg", "scalars", kProblem, "Problem", "NAME=V",
             "A scalar argument"}, HIPTUNE_AT(options.scalars), scalar_value),
    by_name({"Options::parameter_values", "--set", "values", kProblem, "Problem", "NAME=V1,V2",
             "Replaces a parameter's values"}, HIPTUNE_AT(options.parameter_values), value_list),
    typed({"Options::max_l2_norm", "--max_l2_norm,--max-l2-norm", "max_l2_norm", kTimes, "Problem", "LIMIT",
           "A further check, of the mean squared error"}, HIPTUNE_AT(options.max_l2_norm)),
    typed({"Options::data_seed", "--data-seed", "data_seed", kTimes, "Problem", "N",
           "Of the checks' fresh data; default: new in each run"}, HIPTUNE_AT(options.data_seed), {0}),

    custom({"SessionOptions::backend", "--backend", "backend", doctor | kProblem, "Device", "auto|amd|nvidia|cpu",
            "Default: the first that has a device"}, set_backend),
    custom({"SessionOptions::devices", "--device", "device", doctor | kProblem, "Device", "N,N,...|all",
            "Numbers in `hiptune devices`; default 0, or with --mpi all"}, set_devices),
    typed({"SessionOptions::wave_size", "--wave-size", "wave_size", doctor | kProblem, "Device", "32|64",
           "For the cpu backend; default 32"}, HIPTUNE_AT(session.wave_size), {1, 64}),

    typed({"Options::strategy", "--strategy", "strategy", kSearches, "Search", "",
           "Default: exhaustive where the budget covers the space, else model"}, HIPTUNE_AT(options.strategy)),
    typed({"Options::effort", "--effort", "effort", kSearches, "Search", "",
           "How soon a search with no limit stops; default normal"}, HIPTUNE_AT(options.effort)),
    typed({"Options::budget", "--budget", "budget", kSearches, "Search", "N",
           "The most configurations to try"}, HIPTUNE_AT(options.budget)),
    typed({"Options::fraction", "--fraction", "fraction", kSearches, "Search", "F",
           "As in CLBlast, a budget of one configuration in F"}, HIPTUNE_AT(options.fraction)),
    typed({"Options::time_limit_s", "--time-limit", "time_limit", kCompiles, "Search", "SECONDS",
           "When to stop searching"}, HIPTUNE_AT(options.time_limit_s)),
    typed({"Options::seed", "--seed", "seed", kSearches, "Search", "N",
           "Of the search's random choices; default 0"}, HIPTUNE_AT(options.seed), {0}),
    typed({"Options::output", "--output", "output", kSearches, "Search", "FILE",
           "The results file; for `tune all` and `sweep`, their folder"}, HIPTUNE_AT(options.output)),
    typed({"Options::fresh", "--fresh", "fresh", kTimes, "Search", "",
           "Does not resume an unfinished run"}, HIPTUNE_AT(options.fresh)),
    custom({"Options::warm_start", "--warm-start", "warm_start", replay | kTimes, "Search", "FILE",
            "Results from another size or device"}, add_warm_starts, repeated),
    custom({"Options::databases", "--database", "priors", kTimes, "Search", "FILE",
            "A database whose records tell the model where to start"}, add_databases, repeated),
    typed({"Options::without_priors", "--no-prior", "no_prior", kTimes, "Search", "",
           "Starts from no database, not even hiptune's own"}, HIPTUNE_AT(options.without_priors)),
    custom({"Options::objective", "--objective", "objective", replay | kTimes, "Search", "NAME[,NAME]",
            fmt::format("Ranks by the least of a --metric or of: {}; default time. max:NAME takes the greatest, "
                        "and a second name gives a Pareto front", fmt::join(kBuiltInMetrics, ", "))}, set_objectives),
    custom({"Options::metrics", "--metric", "metrics", replay | kTimes, "Search", "NAME=EXPRESSION",
            "A further number for each row, as in rate=n/time"}, add_metric, named),
    typed({"Options::energy", "--energy", "energy", kTimes, "Search", "",
           "Whose energy to measure; default none"}, HIPTUNE_AT(options.energy)),
    typed({"SessionOptions::trace", "--trace", "trace", kCompiles, "Search", "FILE",
           "Records where the time went: - for stderr, *.json for Chrome"}, HIPTUNE_AT(session.trace)),

    typed({"Options::compiler", "--compiler", "compiler", kCompiles, "Compiling", "",
           "hiprtc or NVRTC, or else hipcc or nvcc; default: the first of these that takes the source"},
          HIPTUNE_AT(options.compiler)),
    typed({"SessionOptions::compile_workers", "--threads,--workers", "workers", kCompiles, "Compiling", "N",
           "Compile workers per rank; default: one per core"}, HIPTUNE_AT(session.compile_workers), {1, 1024}),
    typed({"SessionOptions::compile_timeout_s", "--compile-timeout", "compile_timeout", kCompiles, "Compiling",
           "SECONDS", "Default: adapts to the times seen"}, HIPTUNE_AT(session.compile_timeout_s)),
    custom({"SessionOptions::cache_folder", "--no-cache", "no_cache", kCompiles, "Compiling", "",
            "Neither reads nor writes the cache of compiled code"}, drop_cache, toggle),
    typed({"SessionOptions::cache_bytes", "--cache-size", "cache_size", kCompiles, "Compiling", "MiB",
           "The most that it may hold; default 512"}, HIPTUNE_AT(session.cache_bytes), {1, INT_MAX, kMiB}),

    typed({"Options::launch_timeout_s", "--timeout", "timeout", kCompiles, "Timing", "SECONDS",
           "For one launch; default: adapts to the times seen"}, HIPTUNE_AT(options.launch_timeout_s)),
    typed({"Options::compare", "--compare", "compare", kTimes, "Timing", "",
           "Times the vendor's library beside the winner"}, HIPTUNE_AT(options.compare)),
    typed({"SessionOptions::flush_bytes", "--flush-size", "flush_size", kTimes, "Timing", "MiB",
           "Read before a cold sample; default: twice the last cache"},
          HIPTUNE_AT(session.flush_bytes), {1, 1 << 20, kMiB}),
    typed({"TimingMethod::warmup", "--warmup", "warmup", kTimes, "Timing", "N",
           "Launches before the samples; default 2"}, HIPTUNE_AT(options.timing.warmup), {0, kMostLaunches}),
    typed({"TimingMethod::iters", "--iters,--runs", "iters", kTimes, "Timing", "N",
           "Samples; default: more for contenders than for losers"},
          HIPTUNE_AT(options.timing.iters), {1, kMostLaunches}),
    typed({"TimingMethod::iters_inner", "--iters-inner", "iters_inner", kTimes, "Timing", "N",
           "Launches per sample; default 1"}, HIPTUNE_AT(options.timing.iters_inner), {1, kMostLaunches}),
    typed({"TimingMethod::statistic", "--statistic", "statistic", kTimes, "Timing", "",
           "Over the samples; default median"}, HIPTUNE_AT(options.timing.statistic)),
    typed({"TimingMethod::timer", "--timer", "timer", kTimes, "Timing", "",
           "Default event"}, HIPTUNE_AT(options.timing.timer)),
    typed({"TimingMethod::cache", "--cache", "cache", kTimes, "Timing", "",
           "Cold, the default, flushes the device's cache before each sample"}, HIPTUNE_AT(options.timing.cache)),

    // The front ends read these themselves.
    {"SweepOptions::shapes", "--shapes", "shapes"}, {"SweepOptions::winners", "--warm-start", "warm_start"},
    {"Query::sizes", "--size", "sizes"}, {"MpiJob", "--mpi", ""}, {"Options::contents", "", "contents"},
    {"LauncherOptions::key", "", "key"}, {"LauncherOptions::signature", "", "signature"},
    {"LauncherOptions::alignment", "", "alignment"}, {"LauncherOptions::database", "", "database"}};
  // clang-format on
}

#undef HIPTUNE_AT

}  // namespace
}  // namespace option_rows

const std::vector<OptionRow>& option_table() {
  static const std::vector<OptionRow> kTable = option_rows::make_table();
  return kTable;
}

void check_settings(Settings settings) {
  for (const OptionRow& row : option_table()) {
    if (row.verify) row.verify(settings, option_name(row.member));
  }
  if (settings.options.fraction.value_or(1) < 1)
    throw option_error("Options::fraction", "it is a divisor, so at least 1");
  if (const int lanes = settings.session.wave_size.value_or(32); lanes != 32 && lanes != 64)
    throw option_error("SessionOptions::wave_size", "it is 32 or 64, and not {}", lanes);
}

void complete_settings(Settings& settings) {
  for (const Recording& recording : settings.options.warm_start) {
    if (settings.sweep.fixed) settings.sweep.winners.push_back(read_results(recording.file));
  }
}

OptionStyle name_options_as(OptionStyle style) {
  static const std::array kNamesByStyle = [] {
    std::array<OptionNames, 3> all;
    for (const OptionRow& row : option_table()) {
      if (!row.flags.empty()) all[1][row.member] = row.flags.substr(0, row.flags.find(','));
      if (!row.keyword.empty()) all[2][row.member] = row.keyword;
    }
    return all;
  }();
  const OptionNames* const earlier =
      option_names.exchange(&kNamesByStyle.at(static_cast<std::size_t>(style)));
  return static_cast<OptionStyle>(earlier == nullptr ? 0 : earlier - kNamesByStyle.data());
}

}  // namespace hiptune
