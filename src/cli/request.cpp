#include "cli/request.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <climits>

#include "cli/flag_values.hpp"
#include "problem/problem_file.hpp"

namespace hiptune {
namespace {

constexpr std::int64_t kMostThreads = 1024;
constexpr std::int64_t kMostLaunches = 1'000'000;

std::size_t usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::optional<Path> default_cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "hiptune"}, {"HOME", ".cache/hiptune"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return Path(value) / below;
  }
  return std::nullopt;
}

/// Declares one command's flags, a topic at a time, each of which fills its part of the request.
class Flags {
 public:
  Flags(CLI::App& app, Request& request) : app_(app), request_(request), run_(request.options) {}

  void problem(const std::vector<std::string>& sizes, const std::vector<std::string>& scalars) {
    group_ = "Problem";
    Choices& choices = run_.choices;
    add("--precision", "P",
        "16, 32, 64, 3232, 6464, bf16, or a name such as float. For `tune all`: a list, or all",
        [&choices, &request = request_](Text text, Text flag) {
          for (const std::string_view name :
               split(lower_case(text) == "all" ? "16,bf16,32,64,3232,6464" : std::string_view(text),
                     ',')) {
            request.precisions.push_back(find_precision(name, flag));
          }
          choices.precision = request.precisions.front();
        });
    const auto size = [](Text text, Text flag) {
      return Value(whole_number(text, flag, 1, INT64_MAX));
    };
    assignments("--size", "NAME=N", "A problem size", choices.sizes, size, sizes);
    assignments("--arg", "NAME=V", "A scalar argument", choices.scalars, scalar, scalars);
    assignments("--set", "NAME=V1,V2", "Replaces a parameter's values", choices.parameter_values,
                value_list, {});
  }

  void device() {
    group_ = "Device";
    add("--backend", "auto|amd|nvidia|cpu", "Default: the first that has a device",
        [&request = request_](Text text, Text flag) {
          if (lower_case(text) != "auto")
            request.options.device.backend = from_name<Backend>(text, "backend", flag);
        });
    whole("--device", "Its number in `hiptune devices`", run_.device.index, 0, INT_MAX);
    add("--platform", "0", "Accepted for CLBlast's sake; see --backend",
        [](Text text, Text flag) { whole_number(text, flag, 0, 0); });
    add("--wave-size", "32|64", "For the cpu backend; default 32",
        [&request = request_](Text text, Text flag) {
          if (text != "32" && text != "64")
            throw InputError("{}: '{}' is not 32 or 64", flag, text);
          request.options.device.wave_size = std::stoi(text);
        });
  }

  void architecture() {
    add("--arch", "gfx90a|sm_90|...", "In place of a device that is present",
        [&request = request_](Text text, Text) {
          request.architecture = target_for_architecture(text);
        })
        ->excludes("--backend", "--device", "--wave-size");
  }

  void sanitizer() {
    group_ = "Sanitizer";
    app_.add_flag("--sanitize", run_.sanitize, "Runs them on the cpu backend, and looks for faults")
        ->group(group_)
        ->excludes("--arch");
    duration("--timeout", "For one launch; default: adapts to the times seen",
             run_.launch_timeout_s);
  }

  void output(const std::string& help) {
    add("--output", "FILE", help,
        [&request = request_](Text text, Text) { request.options.output = text; });
  }

  void search() {
    group_ = "Search";
    choice("--strategy", "Default: exhaustive where the budget covers the space, else model",
           run_.search.strategy);
    whole("--budget", "The most configurations to try", run_.search.budget, 1, INT64_MAX);
    add("--fraction", "F", "As in CLBlast, a budget of one configuration in F",
        [&search = run_.search](Text text, Text flag) {
          search.fraction = positive_number(text, flag);
          if (search.fraction < 1) throw InputError("{}: it is a divisor, so at least 1", flag);
        })
        ->excludes("--budget");
    whole("--seed", "Of the search's random choices; default 0", run_.search.seed, 0, INT64_MAX);
    output("The results file; for `tune all`, their folder");
  }

  void warm_start() {
    app_.add_option("--warm-start", request_.warm_starts, "Results from another size or device")
        ->type_name("FILE")
        ->group(group_);
  }

  void in_flight() {
    whole("--in-flight", "Delays answers as this many workers would; default 1", request_.in_flight,
          1, kMostThreads);
  }

  void compiling() {
    duration("--time-limit", "When to stop searching", run_.search.time_limit_s);
    add("--trace", "FILE", "Records where the time went: - for stderr, *.json for Chrome",
        [&request = request_](Text text, Text) { request.trace = text; });
    group_ = "Compiling";
    CompileOptions& compile = run_.compile;
    whole("--threads", "Compile workers; default: one a core", compile.threads, 1, kMostThreads);
    duration("--compile-timeout", "Default: adapts to the times seen", compile.timeout_s);
    app_.add_flag_callback(
            "--no-cache", [&] { compile.cache_folder.reset(); },
            "Neither reads nor writes the cache of compiled code")
        ->group(group_);
    add("--cache-size", "MiB", "The most that it may hold; default 512", [&](Text text, Text flag) {
      compile.cache_bytes = whole_number(text, flag, 1, INT_MAX) * kMiB;
    });
  }

  void measuring() {
    app_.add_flag("--fresh", run_.fresh, "Does not resume an unfinished run")->group("Search");
    group_ = "Problem";
    add("--max_l2_norm,--max-l2-norm", "LIMIT", "A further check, of the mean squared error",
        [&choices = run_.choices](Text text, Text flag) {
          choices.max_l2_norm = positive_number(text, flag);
        });
    group_ = "Timing";
    app_.add_flag("--compare", run_.compare, "Times the vendor's library beside the winner")
        ->group(group_);
    TimingMethod& method = run_.method;
    duration("--timeout", "For one launch; default: adapts to the times seen",
             run_.launch_timeout_s);
    whole("--warmup", "Launches before the samples; default 2", method.warmup, 0, kMostLaunches);
    whole("--iters,--runs", "Samples; default: more for contenders than for losers", method.iters,
          1, kMostLaunches);
    whole("--iters-inner", "Launches a sample; default 1", method.iters_inner, 1, kMostLaunches);
    choice("--statistic", "Over the samples; default median", method.statistic);
    choice("--timer", "Default event", method.timer);
    choice("--cache", "Cold, the default, flushes the device's cache before each sample",
           method.cache);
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
  using Text = const std::string&;
  using Reader = std::function<void(Text text, Text flag)>;

  struct ShortCut {
    std::string key;
    std::string full;
    Reader read;
  };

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

  template <class Enum>
  void choice(Text name, Text help, Enum& chosen) {
    add(name, fmt::format("{}", fmt::join(kNames<Enum>, "|")), help,
        [&](Text text, Text flag) { chosen = from_name<Enum>(text, "value", flag); });
  }

  /// A flag that may be repeated for several names. Each of `short_cuts` gets a flag of its own.
  void assignments(Text name, Text type, Text help, Assignment& all,
                   const std::function<Value(Text, Text)>& read,
                   const std::vector<std::string>& short_cuts) {
    const auto assign = [read, &all](Text key, Text text, Text flag) {
      if (std::any_of(all.begin(), all.end(), [&](auto& entry) { return entry.first == key; })) {
        throw InputError("{}: {} is given twice", flag, key);
      }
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
  RunOptions& run_;
  std::string group_ = "Options";
  std::vector<ShortCut> short_cuts_;
};

void declare(CLI::App& app, Command command, Request& request, const ProblemRules* known) {
  app.callback([&request, command] { request.command = command; });
  if (command == Command::devices) return;
  Flags flags(app, request);
  if (command == Command::init) {
    app.add_option("SOURCE", request.input, "A HIP or CUDA file")->required();
    app.add_option("--kernel", request.kernel, "Default: the first in the file")->type_name("NAME");
    return flags.output("Default: the source's name, with .json");
  }
  if (command == Command::report) {
    app.add_option("FILE", request.input, "A results file")->required();
    app.add_option("--format")->check(CLI::IsMember({"t4"}, CLI::ignore_case))->required();
    return flags.output("Default: standard output");
  }
  if (command == Command::replay) {
    app.add_option("FILE", request.input,
                   "A results file, T4, a cache of Kernel Tuner, or a CSV of times")
        ->required();
    flags.search();
    flags.warm_start();
    return flags.in_flight();
  }
  std::vector<std::string> sizes{"m", "n", "k"};
  std::vector<std::string> scalars{"alpha", "beta"};
  if (known == nullptr) {
    app.add_option("PROBLEM", request.input,
                   fmt::format("A problem file, a T1 file, or one of: {}",
                               fmt::join(built_in_tuners(), ", ")))
        ->required();
  } else {
    sizes.clear();
    for (const auto& [name, size] : known->sizes) sizes.push_back(name);
    std::erase_if(scalars, [&](const std::string& name) {
      return std::none_of(known->arguments.begin(), known->arguments.end(),
                          [&](const Argument& argument) { return argument.name == name; });
    });
  }
  flags.problem(sizes, scalars);
  flags.device();
  if (command != Command::tune) flags.architecture();
  if (command == Command::space) return flags.short_cuts();
  flags.search();
  if (command == Command::tune) flags.warm_start();
  flags.compiling();
  if (command == Command::tune) flags.measuring();
  if (command == Command::check) flags.sanitizer();
  flags.short_cuts();
}

/// CLBlast's users write long flags with one dash.
void allow_one_dash(std::vector<std::string>& arguments, const CLI::App& app) {
  std::vector<const CLI::App*> commands = app.get_subcommands({});
  commands.push_back(&app);
  for (std::string& argument : arguments) {
    const std::string flag = "-" + argument.substr(0, argument.find('='));
    if (argument.starts_with('-') && !argument.starts_with("--") &&
        std::any_of(commands.begin(), commands.end(), [&](const CLI::App* command) {
          return command->get_option_no_throw(flag) != nullptr;
        })) {
      argument.insert(0, "-");
    }
  }
}

}  // namespace

std::optional<Request> parse_command_line(std::vector<std::string> arguments,
                                          std::vector<ProblemRules> problems) {
  Request request{.problems = std::move(problems)};
  const bool tuner = !request.problems.empty();
  request.options.compile = {.threads = usable_cores(), .cache_folder = default_cache_folder()};
  CLI::App app("Finds the fastest correct configuration of a HIP kernel.", "hiptune");
  app.set_version_flag("--version", "hiptune " HIPTUNE_VERSION);
  app.get_formatter()->column_width(36);
  if (tuner) {
    std::vector<std::string> jobs;
    for (const ProblemRules& problem : request.problems)
      jobs.push_back(problem.description.empty() ? problem.name : problem.description);
    app.name("hiptune_" + request.problems[0].name)
        ->description(fmt::format("Tunes {}.", fmt::join(jobs, ", and then ")));
    declare(app, Command::tune, request, request.problems.data());
  } else {
    app.require_subcommand(0, 1);
    for (const auto& [command, name, help] :
         {std::tuple{Command::devices, "devices", "Lists the devices, and why a backend has none"},
          {Command::init, "init", "Writes a first problem file for a kernel"},
          {Command::tune, "tune", "Tunes a problem, or with `all` every built-in tuner"},
          {Command::check, "check",
           "Compiles or sanitizes a problem's configurations; needs no GPU"},
          {Command::space, "space", "Counts a problem's valid configurations"},
          {Command::replay, "replay", "Runs a search over recorded times; needs no GPU"},
          {Command::report, "report", "Turns a results file into T4"}}) {
      declare(*app.add_subcommand(name, help), command, request, nullptr);
    }
  }
  allow_one_dash(arguments, app);
  for (const std::string& argument : arguments) {
    if (argument != "--fresh") request.command_line += argument + ' ';
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See --help", error.what());
  }
  if (!tuner && app.get_subcommands().empty()) throw InputError("give a command\n{}", app.help());
  if (request.precisions.size() > 1 &&
      (request.command != Command::tune || request.input != kAllTuners)) {
    throw InputError("--precision: only `hiptune tune all` takes several");
  }
  if (request.options.sanitize &&
      request.options.device.backend.value_or(Backend::cpu) != Backend::cpu)
    throw InputError("--sanitize: it runs on the cpu backend alone");
  for (const std::string& file : request.warm_starts)
    request.options.search.priors.push_back(read_recording(file));
  return request;
}

}  // namespace hiptune
