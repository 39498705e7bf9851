#include "cli/request.hpp"

#include <fmt/format.h>

#include "cli/flags.hpp"

namespace hiptune {
namespace {

void declare_problem_flags(CLI::App& app, Command command, Request& request) {
  Flags flags(app, request);
  const TunerSet& tuners = request.tuners;
  std::vector<std::string> sizes{"m", "n", "k"};
  std::vector<std::string> scalars{"alpha", "beta"};
  if (tuners.is_hiptune) {
    std::vector<std::string> names = built_in_tuners();
    for (const Tuner& tuner : tuners.host_tuners) names.push_back(tuner.name);
    const std::string help = fmt::format("A problem file, a T1 file, {}or one of: {}",
                                         command == Command::tune ? "a recording's folder, " : "",
                                         fmt::join(names, ", "));
    (command == Command::sweep ? app.add_option("PROBLEM", request.inputs, help)
                               : app.add_option("PROBLEM", request.input, help))
        ->required();
  } else {
    sizes.clear();
  }
  if (!tuners.problems.empty()) {
    const ProblemDefinition& known = tuners.problems[0].definition();
    for (const auto& [name, size] : known.sizes) sizes.push_back(name);
    std::erase_if(scalars, [&](const std::string& name) {
      return std::ranges::count(known.arguments, name, &Argument::name) == 0;
    });
  }
  using Text = Flags::Text;
  for (const Tuner& tuner : tuners.host_tuners) {
    for (const Tuner::Flag& own : tuner.flags)
      flags
          .add("--" + own.name, own.value, own.help,
               [&request, name = own.name](Text text, Text) { request.tuner_flags[name] = text; })
          ->group("For " + tuner.name);
  }
  if (command == Command::sweep)
    flags
        .add("--shapes", "FILE.csv",
             "One column per size, one row per shape, and perhaps a column `weight`",
             [&request](Text text, Text) { request.sweep.shapes = read_shapes(text); })
        ->group("Sweep");
  flags.add_all_of(command == Command::tune    ? OptionRow::tune
                   : command == Command::sweep ? OptionRow::sweep
                   : command == Command::check ? OptionRow::check
                                               : OptionRow::space);
  if (command == Command::tune || command == Command::sweep) {
    app.get_option("--cache")->each([&request](Text) { request.names_method = true; });
    app.get_option("--database")->envname("HIPTUNE_DATABASE");
    app.add_flag("--mpi", request.mpi, "Uses the devices and cores of all ranks of an MPI job")
        ->group("Device");
  } else {
    flags
        .add("--arch", "gfx90a|sm_90|...", "In place of a device that is present",
             [&request](Text text, Text flag) {
               request.architecture = target_for_architecture(text, flag);
             })
        ->excludes("--backend", "--device", "--wave-size")
        ->group("Device");
  }
  if (command == Command::check)
    app.add_flag("--sanitize", request.sanitize,
                 "Runs them on the cpu backend, and looks for faults")
        ->excludes("--arch");
  flags.add_short_cuts("sizes", sizes);
  flags.add_short_cuts("scalars", scalars);
}

/// These flags pick records in a database.
void declare_selection(CLI::App& app, Request& request) {
  Flags flags(app, request);
  app.add_option("--kernel", request.kernel)->type_name("NAME");
  app.add_option("--device", request.query.device, "Its name, as in `hiptune devices`")
      ->type_name("NAME");
  app.add_option("--arch", request.query.architecture)->type_name("A");
  app.add_option("--compute-units", request.query.compute_units,
                 "Tells a partition from the whole device")
      ->check(CLI::PositiveNumber);
  flags.add("precision")->description("For a lookup, 32 by default");
  flags.add("sizes");
  flags.add("scalars");
  flags.add("objective")->each([&request](Flags::Text) { request.names_objective = true; });
  for (const char* keyword : {"iters_inner", "statistic", "timer", "cache"})
    flags.add(keyword)
        ->group("Timing method of the run; without these, any")
        ->each([&request](Flags::Text) { request.names_method = true; });
}

void declare_program_flags(CLI::App& app, Command command, Request& request) {
  Flags flags(app, request);
  ProgramCommand& program = request.program;
  app.footer("The program and its arguments come last, after --");
  flags.add_output(command == Command::record ? "A new folder" : "The patch");
  app.get_option("--output")->required();
  app.add_option("--build", program.build, "Builds the program, and so tells its sources and flags")
      ->type_name("COMMAND")
      ->required(command == Command::optimize);
  app.add_option("--compile-commands", program.compile_commands,
                 "A compile_commands.json that tells them")
      ->type_name("FILE");
  app.add_option("--run-limit", program.run_limit_s, "Ends the program after this long")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber);
  app.add_option("--data-limit", program.data_limit_bytes, "The most memory to save; default 8GiB")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  for (const char* keyword : {"backend", "device"}) flags.add(keyword);
  if (command == Command::record) return;
  for (const char* keyword : {"effort", "budget", "time_limit", "seed", "trace"})
    flags.add(keyword);
  flags.add("cache")->description("Warm by default")->each([&request](Flags::Text) {
    request.names_method = true;
  });
}

void declare(CLI::App& app, Command command, Request& request) {
  app.callback([&request, command] { request.command = command; });
  Flags flags(app, request);
  if (command >= Command::db_add)
    app.add_option(command == Command::db_diff ? "OLD" : "DB", request.input, "The database")
        ->required();
  switch (command) {
    case Command::devices:
      return;
    case Command::doctor:
      app.add_flag("--test", request.self_test,
                   "Also tests the tuners, matrix cores, timers and recovery");
      app.add_option("--only", request.inputs,
                     "Some of: tuners, cores, timers, gate, recovery, hang")
          ->type_name("TEST,TEST")
          ->delimiter(',')
          ->needs("--test");
      app.add_flag("--hang", request.tests_hang,
                   "Also tests a kernel that hangs, which may reset a desktop's GPU")
          ->needs("--test");
      flags.add_all_of(OptionRow::doctor);
      return flags.add_output("The file for a report. Default with --test: hiptune_doctor.txt");
    case Command::init:
      app.add_option("SOURCE", request.input, "A HIP or CUDA file")->required();
      app.add_option("--kernel", request.kernel,
                     "Default: the first in the file. It may have template arguments")
          ->type_name("NAME");
      app.add_option("-I", request.include_paths, "A folder of headers")
          ->type_name("DIR")
          ->allow_extra_args(false);
      app.add_option("-D", request.macros, "Defines a macro")
          ->type_name("NAME=VALUE")
          ->allow_extra_args(false);
      app.add_option("--compile-commands", request.compile_commands,
                     "A compile_commands.json with the source's flags")
          ->type_name("FILE");
      return flags.add_output("Default: the source's name, with .json");
    case Command::replay:
      app.add_option("FILE", request.input,
                     "Results of hiptune, Kernel Tuner, KTT or CLBlast, or a CSV of times")
          ->required();
      app.add_option("--in-flight", request.in_flight,
                     "Delays answers as this many workers would; default 1")
          ->check(CLI::Range(1, 1024));
      return flags.add_all_of(OptionRow::replay);
    case Command::report:
      app.add_option("FILE", request.inputs, "Results files, or a sweep's folder")->required();
      flags.add("--format", fmt::format("{}", fmt::join(kNames<ReportFormat>, "|")),
                "Default: by the output's extension, or md",
                [&request](Flags::Text text, Flags::Text flag) {
                  request.format = from_name<ReportFormat>(text, "value", flag);
                });
      return flags.add_output("Default: standard output");
    case Command::apply:
      app.add_option("PROBLEM", request.input,
                     "A problem file, a built-in tuner, or a recording's folder")
          ->required();
      app.add_option("RESULTS", request.inputs, "The problem's results file")->expected(1);
      return flags.add_output("The source, or a recording's patch. Default: standard output");
    case Command::record:
    case Command::optimize:
      return declare_program_flags(app, command, request);
    case Command::db_add:
      app.add_option("FILE", request.inputs, "Results files, ours or CLBlast's, or their folders")
          ->required();
      app.add_flag("--allow-cpu", request.allow_cpu, "Takes the times of the cpu backend too");
      return;
    case Command::db_lookup:
    case Command::db_list:
    case Command::db_remove:
      declare_selection(app, request);
      app.get_option("--kernel")->required(command == Command::db_lookup);
      return;
    case Command::db_export:
      app.add_option("--code", request.inputs, "Adds this problem's compiled code and launches")
          ->type_name("PROBLEM")
          ->allow_extra_args(false);
      app.add_option("--arch", request.query.architecture,
                     "Keeps only its records of this architecture")
          ->type_name("A")
          ->needs("--code");
      return flags.add_output("The header. Default: standard output");
    case Command::db_diff:
      app.add_option("NEW", request.inputs, "A later one")->required()->expected(1);
      return;
    default:
      return declare_problem_flags(app, command, request);
  }
}

void declare_commands(CLI::App& app, Request& request) {
  app.require_subcommand(0, 1);
  for (const auto& [command, name, help] :
       {std::tuple{Command::devices, "devices", "Lists the devices, and why a backend has none"},
        {Command::doctor, "doctor", "Says whether a GPU works, and what to do if not"},
        {Command::optimize, "optimize", "Makes an unmodified program faster, and writes a patch"},
        {Command::record, "record", "Runs a program, and writes a problem for each heavy kernel"},
        {Command::init, "init", "Writes a first problem file for a kernel"},
        {Command::tune, "tune", "Tunes a problem, or with `all` every built-in tuner"},
        {Command::check, "check", "Compiles or sanitizes a problem's configurations; needs no GPU"},
        {Command::space, "space", "Counts a problem's valid configurations"},
        {Command::sweep, "sweep", "Tunes problems over a list of shapes or a range of sizes"},
        {Command::replay, "replay", "Runs a search over recorded times; needs no GPU"},
        {Command::apply, "apply",
         "Writes the winner's values as a source, or a recording's as a patch"},
        {Command::report, "report", "Turns results into HTML, CSV, Markdown, MATLAB or T4"}}) {
    declare(*app.add_subcommand(name, help), command, request);
  }
  CLI::App& db =
      *app.add_subcommand("db", "Keeps tuned parameters, and finds them")->require_subcommand(1);
  for (const auto& [command, name, help] :
       {std::tuple{Command::db_add, "add", "Merges results into it"},
        {Command::db_lookup, "lookup", "Prints the parameters for a device and a size"},
        {Command::db_list, "list", "Shows its records"},
        {Command::db_remove, "remove", "Removes the records that match"},
        {Command::db_export, "export", "Writes it as a C++ header with the same lookup"},
        {Command::db_diff, "diff", "Shows what got faster or slower; exits with 1 for slower"}}) {
    declare(*db.add_subcommand(name, help), command, request);
  }
}

void declare_tuner(CLI::App& app, Request& request) {
  std::vector<std::string> jobs;
  const auto introduce = [&](const auto& tuner) {
    if (jobs.empty()) app.name("hiptune_" + tuner.name);
    jobs.push_back(tuner.description.empty() ? tuner.name : tuner.description);
  };
  for (const Problem& problem : request.tuners.problems) introduce(problem.definition());
  std::ranges::for_each(request.tuners.host_tuners, introduce);
  app.description(fmt::format("Tunes {}.", fmt::join(jobs, ", and then ")));
  declare(app, Command::tune, request);
}

void require_consistency(const Request& request) {
  if (request.sweep.series.precisions.size() > 1 && request.command != Command::sweep &&
      (request.command != Command::tune || request.input != kAllTuners))
    throw InputError("--precision: only `hiptune tune all` and `hiptune sweep` take several");
  if (request.sanitize && request.session.backend.value_or(Backend::cpu) != Backend::cpu)
    throw InputError("--sanitize: it runs on the cpu backend alone");
  for (const Tuner& tuner : request.tuners.host_tuners) {
    if (!request.tuners.is_hiptune || request.input == tuner.name ||
        std::ranges::count(request.inputs, tuner.name) > 0)
      continue;
    for (const Tuner::Flag& flag : tuner.flags) {
      if (request.tuner_flags.contains(flag.name))
        throw InputError(fmt::format("--{}: only {} takes it", flag.name, tuner.name));
    }
  }
}

/// CLBlast's users write long flags with one dash.
void allow_one_dash(std::vector<std::string>& arguments, const CLI::App& app) {
  std::vector<const CLI::App*> commands = app.get_subcommands({});
  for (std::size_t i = 0; i < commands.size(); ++i)
    std::ranges::copy(commands[i]->get_subcommands({}), std::back_inserter(commands));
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

Problem Request::problem(const std::string& name) const {
  const auto tuner = std::ranges::find(tuners.host_tuners, name, &Tuner::name);
  return tuner == tuners.host_tuners.end() ? Problem::load(name) : tuner->make(tuner_flags);
}

std::optional<Request> parse_command_line(std::vector<std::string> arguments, TunerSet tuners) {
  const bool tuner = !tuners.is_hiptune;
  Request request;
  request.tuners = std::move(tuners);
  CLI::App app("Finds the fastest correct configuration of a HIP kernel.", "hiptune");
  app.set_version_flag("--version", "hiptune " HIPTUNE_VERSION);
  app.get_formatter()->column_width(36);
  if (tuner) {
    declare_tuner(app, request);
  } else {
    declare_commands(app, request);
  }
  if (const auto dashes = std::ranges::find(arguments, "--");
      dashes != arguments.end() && (arguments[0] == "record" || arguments[0] == "optimize")) {
    request.program.arguments.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  allow_one_dash(arguments, app);
  for (const std::string& argument : arguments) {
    if (argument != "--fresh" && argument != "--mpi")
      request.sweep.series.identity += argument + ' ';
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}. See --help", error.what()));
  }
  if (!tuner && app.get_subcommands().empty())
    throw InputError(fmt::format("give a command\n{}", app.help()));
  require_consistency(request);
  if (tuner) {
    for (const Tuner& own : request.tuners.host_tuners)
      request.tuners.problems.push_back(own.make(request.tuner_flags));
  }
  complete_settings(request);
  return request;
}

}  // namespace hiptune
