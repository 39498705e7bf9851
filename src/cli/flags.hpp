// Declares the flags of the commands.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <climits>
#include <set>

#include "cli/flag_values.hpp"
#include "cli/request.hpp"
#include "support/files.hpp"
#include "support/names.hpp"

namespace hiptune {

/// Declares one command's flags, a topic at a time, each of which fills its part of the request.
class Flags {
 public:
  Flags(CLI::App& app, Request& request)
      : app_(app), request_(request), options_(request.options), session_(request.session) {}

  void problem(const std::vector<std::string>& sizes, const std::vector<std::string>& scalars) {
    group_ = "Problem";
    add("--precision", "P",
        "16, 32, 64, 3232, 6464, bf16, or a name such as float. For `tune all` and `sweep`: a "
        "list, or all",
        [&request = request_](Text text, Text flag) {
          for (const std::string_view name :
               split(lower_case(text) == "all" ? "16,bf16,32,64,3232,6464" : std::string_view(text),
                     ',')) {
            request.sweep.series.precisions.push_back(find_precision(name, flag));
          }
          request.options.precision = request.sweep.series.precisions.front();
        });
    assignments("--size", "NAME=N", "A problem size", options_.sizes, size_value, sizes);
    assignments("--arg", "NAME=V", "A scalar argument", options_.scalars, scalar, scalars);
    assignments("--set", "NAME=V1,V2", "Replaces a parameter's values", options_.parameter_values,
                value_list, {});
  }

  void device() {
    group_ = "Device";
    add("--backend", "auto|amd|nvidia|cpu", "Default: the first that has a device",
        [&request = request_](Text text, Text flag) {
          if (lower_case(text) != "auto")
            request.session.backend = from_name<Backend>(text, "backend", flag);
        });
    add("--device", "N,N,...|all", "Numbers in `hiptune devices`; default 0, or with --mpi all",
        [&session = session_](Text text, Text flag) {
          session.devices.emplace();
          if (lower_case(text) == "all") return;
          for (const std::string_view part : split(text, ','))
            session.devices->push_back(
                static_cast<int>(whole_number(std::string(part), flag, 0, INT_MAX)));
        });
    add("--platform", "0", "Accepted for CLBlast's sake; see --backend",
        [](Text text, Text flag) { whole_number(text, flag, 0, 0); });
    add("--wave-size", "32|64", "For the cpu backend; default 32",
        [&request = request_](Text text, Text flag) {
          if (text != "32" && text != "64")
            throw InputError(fmt::format("{}: '{}' is not 32 or 64", flag, text));
          request.session.wave_size = std::stoi(text);
        });
  }

  void architecture() {
    add("--arch", "gfx90a|sm_90|...", "In place of a device that is present",
        [&request = request_](Text text, Text flag) {
          request.architecture = target_for_architecture(text, flag);
        })
        ->excludes("--backend", "--device", "--wave-size");
  }

  void sanitizer() {
    group_ = "Sanitizer";
    app_.add_flag("--sanitize", request_.sanitize,
                  "Runs them on the cpu backend, and looks for faults")
        ->group(group_)
        ->excludes("--arch");
    duration("--timeout", "For one launch; default: adapts to the times seen",
             options_.launch_timeout_s);
  }

  void output(const std::string& help) {
    add("--output", "FILE", help,
        [&request = request_](Text text, Text) { request.options.output = text; });
  }

  void search() {
    group_ = "Search";
    choice<StrategyKind>("--strategy",
                         "Default: exhaustive where the budget covers the space, else model",
                         options_.strategy);
    choice<Effort>("--effort", "How soon a search with no limit stops; default normal",
                   options_.effort);
    whole("--budget", "The most configurations to try", options_.budget, 1, INT64_MAX);
    add("--fraction", "F", "As in CLBlast, a budget of one configuration in F",
        [&search = options_](Text text, Text flag) {
          search.fraction = positive_number(text, flag);
          if (search.fraction < 1)
            throw InputError(fmt::format("{}: it is a divisor, so at least 1", flag));
        })
        ->excludes("--budget");
    whole("--seed", "Of the search's random choices; default 0", options_.seed, 0, INT64_MAX);
    output("The results file; for `tune all` and `sweep`, their folder");
  }

  void warm_start() {
    app_.add_option("--warm-start", request_.warm_start_files,
                    "Results from another size or device")
        ->type_name("FILE")
        ->group(group_);
  }

  void priors() {
    add("--database", "FILE", "A database whose records tell the model where to start",
        [&options = options_](Text text, Text) { options.databases.emplace_back(text); })
        ->envname("HIPTUNE_DATABASE")
        ->take_all();
    app_.add_flag("--no-prior", options_.without_priors,
                  "Starts from no database, not even hiptune's own")
        ->group(group_);
  }

  void objective() {
    add("--objective", "NAME[,NAME]",
        fmt::format("Ranks by the least of a --metric or of: {}; default time. max:NAME takes the "
                    "greatest, and a second name gives a Pareto front",
                    fmt::join(kBuiltInMetrics, ", ")),
        [&options = options_](Text text, Text flag) {
          const std::vector<std::string_view> names = split(text, ',');
          if (names.empty() || names.size() > 2)
            throw InputError(flag + ": give one objective, or two");
          options.objective = Objective::parse(names[0]);
          if (names.size() == 2) options.second_objective = Objective::parse(names[1]);
          options.overrides_objectives = true;
        });
  }

  void metrics(bool measures) {
    objective();
    add("--metric", "NAME=EXPRESSION", "A further number for each row, as in rate=n/time",
        [&options = options_](Text text, Text flag) {
          const auto [name, formula] = named(text, flag);
          options.metrics.push_back(
              {.name = name, .value = Expression(formula, flag + ' ' + name)});
        })
        ->take_all();
    if (measures)
      choice<EnergyOf>("--energy", "Whose energy to measure; default none", options_.energy);
  }

  void in_flight() {
    whole("--in-flight", "Delays answers as this many workers would; default 1", request_.in_flight,
          1, kMostThreads);
  }

  void compiling() {
    duration("--time-limit", "When to stop searching", options_.time_limit_s);
    add("--trace", "FILE", "Records where the time went: - for stderr, *.json for Chrome",
        [&request = request_](Text text, Text) { request.session.trace = text; });
    group_ = "Compiling";
    choice<CompilerKind>(
        "--compiler",
        "hiprtc or NVRTC, or else hipcc or nvcc; default: the first of these that takes the source",
        options_.compiler);
    whole("--threads", "Compile workers a rank; default: one a core", session_.compile_workers, 1,
          kMostThreads);
    duration("--compile-timeout", "Default: adapts to the times seen", session_.compile_timeout_s);
    app_.add_flag_callback(
            "--no-cache", [&session = session_] { session.cache_folder.reset(); },
            "Neither reads nor writes the cache of compiled code")
        ->group(group_);
    add("--cache-size", "MiB", "The most that it may hold; default 512",
        [&session = session_](Text text, Text flag) {
          session.cache_bytes = whole_number(text, flag, 1, INT_MAX) * kMiB;
        });
  }

  void measuring() {
    app_.add_flag("--mpi", request_.mpi, "Uses the devices and cores of all ranks of an MPI job")
        ->group("Device");
    app_.add_flag("--fresh", options_.fresh, "Does not resume an unfinished run")->group("Search");
    group_ = "Problem";
    add("--max_l2_norm,--max-l2-norm", "LIMIT", "A further check, of the mean squared error",
        [&options = options_](Text text, Text flag) {
          options.max_l2_norm = positive_number(text, flag);
        });
    whole("--data-seed", "Of the checks' fresh data; default: new in each run", options_.data_seed,
          0, INT64_MAX);
    group_ = "Timing";
    app_.add_flag("--compare", options_.compare, "Times the vendor's library beside the winner")
        ->group(group_);
    add("--flush-size", "MIB", "Read before a cold sample; default: twice the last cache",
        [&session = session_](Text text, Text flag) {
          session.flush_bytes = whole_number(text, flag, 1, 1 << 20) << 20;
        });
    TimingMethod& method = options_.timing;
    duration("--timeout", "For one launch; default: adapts to the times seen",
             options_.launch_timeout_s);
    whole("--warmup", "Launches before the samples; default 2", method.warmup, 0, kMostLaunches);
    whole("--iters,--runs", "Samples; default: more for contenders than for losers", method.iters,
          1, kMostLaunches);
    timing_method(method);
  }

  void sweep() {
    group_ = "Sweep";
    add("--shapes", "FILE.csv",
        "One column per size, one row per shape, and perhaps a column `weight`",
        [&request = request_](Text text, Text) { request.sweep.shapes = read_shapes(text); });
    add("--range", "NAME=FROM:STEP:TO", "Or FROM:x2:TO, or N,N,...; several advance together",
        [&request = request_](Text text, Text flag) {
          const auto [name, bounds] = named(text, flag);
          request.sweep.ranges.emplace_back(name, size_range(bounds, flag));
        })
        ->take_all();
    app_.add_flag("--cross", request_.sweep.cross, "Tunes every combination of the ranges")
        ->group(group_);
    whole("--keep", "Finds so many configurations that together serve the shapes best",
          request_.sweep.keep, 1, kMostKept);
    assignments("--each", "NAME=V1,V2", "One series for each of a parameter's values",
                request_.sweep.variants, value_list, {});
    app_.add_flag("--fixed", request_.sweep.fixed,
                  "No search: times what --set and --warm-start's winner leave")
        ->group(group_);
  }

  /// These flags pick records in a database.
  void selection() {
    app_.add_option("--kernel", request_.kernel)->type_name("NAME");
    add("--precision", "P", "For a lookup, 32 by default",
        [&options = options_](Text text, Text flag) {
          options.precision = find_precision(text, flag);
        });
    app_.add_option("--device", request_.query.device, "Its name, as in `hiptune devices`")
        ->type_name("NAME");
    app_.add_option("--arch", request_.query.architecture)->type_name("A");
    whole("--compute-units", "Tells a partition from the whole device",
          request_.query.compute_units, 1, INT_MAX);
    assignments("--size", "NAME=N", "A problem size", options_.sizes, size_value, {});
    assignments("--arg", "NAME=V", "A scalar argument", options_.scalars, scalar, {});
    objective();
    app_.get_option("--objective")->each([&request = request_](Text) {
      request.names_objective = true;
    });
    group_ = "Timing method of the run; without these, any";
    timing_method(options_.timing);
    for (const char* flag : {"--iters-inner", "--statistic", "--timer", "--cache"})
      app_.get_option(flag)->each([&request = request_](Text) { request.names_method = true; });
  }

  void format() {
    choice<ReportFormat>("--format", "Default: by the output's extension, or md", request_.format);
  }

  void of_tuner(const Tuner& tuner) {
    group_ = "For " + tuner.name;
    for (const Tuner::Flag& own : tuner.flags) {
      add("--" + own.name, own.value, own.help,
          [&given = request_.tuner_flags, name = own.name](Text text, Text) {
            given[name] = text;
          });
    }
  }

  /// These come last, since a user's size may have the name of another flag.
  void short_cuts() {
    group_ = "Problem";
    for (const auto& [key, full, read] : short_cuts_) {
      if (app_.get_option_no_throw("--" + key) != nullptr ||
          app_.get_option_no_throw("-" + key) != nullptr)
        continue;
      add(key.size() == 1 ? fmt::format("-{0},--{0}", key) : "--" + key, "V",
          fmt::format("Short for {} {}=V", full, key), read);
    }
  }

 private:
  static constexpr std::int64_t kMostKept = 1024;
  static constexpr std::int64_t kMostThreads = 1024;
  static constexpr std::int64_t kMostLaunches = 1'000'000;

  using Text = const std::string&;
  using Reader = std::function<void(Text text, Text flag)>;

  struct ShortCut {
    std::string key;
    std::string full;
    Reader read;
  };

  void timing_method(TimingMethod& method) {
    whole("--iters-inner", "Launches a sample; default 1", method.iters_inner, 1, kMostLaunches);
    choice<Statistic>("--statistic", "Over the samples; default median", method.statistic);
    choice<TimerKind>("--timer", "Default event", method.timer);
    choice<CacheState>("--cache",
                       "Cold, the default, flushes the device's cache before each sample",
                       method.cache);
  }

  CLI::Option* add(Text names, Text type, Text help, const Reader& read) {
    const std::string flag = names.substr(0, names.find(','));
    return app_
        .add_option(
            names,
            [=](const CLI::results_t& texts) {
              for (Text text : texts) read(text, flag);
              return true;
            },
            help)
        ->type_name(type)
        ->group(group_);
  }

  template <class Number>
  void whole(Text name, Text help, Number& number, std::int64_t least, std::int64_t most) {
    add(name, "N", help,
        [=, &number](Text text, Text flag) { number = whole_number(text, flag, least, most); });
  }

  void duration(Text name, Text help, std::optional<double>& duration) {
    add(name, "SECONDS", help,
        [&](Text text, Text flag) { duration = positive_number(text, flag); });
  }

  template <class Enum, class Holder>
  void choice(Text name, Text help, Holder& chosen) {
    add(name, fmt::format("{}", fmt::join(kNames<Enum>, "|")), help,
        [&](Text text, Text flag) { chosen = from_name<Enum>(text, "value", flag); });
  }

  /// A flag that may be repeated for several names. Each of `short_cuts` gets a flag of its own.
  void assignments(Text name, Text type, Text help, Assignment& all,
                   const std::function<Value(Text, Text)>& read,
                   const std::vector<std::string>& short_cuts) {
    const auto assign = [read, &all, given = std::make_shared<std::set<std::string>>()](
                            Text key, Text text, Text flag) {
      if (!given->insert(key).second)
        throw InputError(fmt::format("{}: {} is given twice", flag, key));
      // A flag overrides what a program has put in its options.
      std::erase_if(all, [&](const auto& entry) { return entry.first == key; });
      all.emplace_back(key, read(text, flag));
    };
    add(name, type, help, [=](Text text, Text flag) {
      const auto [key, value] = named(text, flag);
      assign(key, value, flag);
    })->take_all();
    for (Text key : short_cuts) {
      short_cuts_.push_back({key, name, [=](Text text, Text flag) { assign(key, text, flag); }});
    }
  }

  CLI::App& app_;
  Request& request_;
  Options& options_;
  SessionOptions& session_;
  std::string group_ = "Options";
  std::vector<ShortCut> short_cuts_;
};

}  // namespace hiptune
