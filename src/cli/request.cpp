#include "cli/request.hpp"

#include <fmt/format.h>

#include "cli/flags.hpp"
#include "problem/problem_file.hpp"

namespace hiptune {
namespace {

std::optional<Path> default_cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "hiptune"}, {"HOME", ".cache/hiptune"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return Path(value) / below;
  }
  return std::nullopt;
}

void declare_problem_flags(CLI::App& app, Command command, Request& request) {
  Flags flags(app, request);
  const Repertoire& repertoire = request.repertoire;
  std::vector<std::string> sizes{"m", "n", "k"};
  std::vector<std::string> scalars{"alpha", "beta"};
  if (repertoire.is_hiptune) {
    std::vector<std::string> names = built_in_tuners();
    for (const HostTuner& tuner : repertoire.host_tuners) names.push_back(tuner.name);
    const std::string help =
        fmt::format("A problem file, a T1 file, or one of: {}", fmt::join(names, ", "));
    (command == Command::sweep ? app.add_option("PROBLEM", request.inputs, help)
                               : app.add_option("PROBLEM", request.input, help))
        ->required();
  } else {
    sizes.clear();
  }
  if (!repertoire.problems.empty()) {
    const ProblemRules& known = repertoire.problems[0];
    for (const auto& [name, size] : known.sizes) sizes.push_back(name);
    std::erase_if(scalars, [&](const std::string& name) {
      return std::ranges::count(known.arguments, name, &Argument::name) == 0;
    });
  }
  const bool tunes = command == Command::tune || command == Command::sweep;
  for (const HostTuner& tuner : repertoire.host_tuners) flags.of_tuner(tuner);
  if (command == Command::sweep) flags.sweep();
  flags.problem(sizes, scalars);
  flags.device();
  if (!tunes) flags.architecture();
  if (command == Command::space) return flags.short_cuts();
  flags.search();
  if (tunes) flags.warm_start();
  flags.compiling();
  tunes ? flags.measuring() : flags.sanitizer();
  flags.short_cuts();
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
    case Command::init:
      app.add_option("SOURCE", request.input, "A HIP or CUDA file")->required();
      app.add_option("--kernel", request.kernel, "Default: the first in the file")
          ->type_name("NAME");
      return flags.output("Default: the source's name, with .json");
    case Command::replay:
      app.add_option("FILE", request.input,
                     "A results file, T4, a cache of Kernel Tuner, or a CSV of times")
          ->required();
      flags.search();
      flags.warm_start();
      return flags.in_flight();
    case Command::report:
      app.add_option("FILE", request.inputs, "Results files, or a sweep's folder")->required();
      flags.format();
      return flags.output("Default: standard output");
    case Command::db_add:
      app.add_option("FILE", request.inputs, "Results files, ours or CLBlast's, or their folders")
          ->required();
      app.add_flag("--allow-cpu", request.allow_cpu, "Takes the times of the cpu backend too");
      return;
    case Command::db_lookup:
    case Command::db_list:
    case Command::db_remove:
      flags.selection();
      app.get_option("--kernel")->required(command == Command::db_lookup);
      return;
    case Command::db_export:
      return flags.output("The header. Default: standard output");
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
        {Command::init, "init", "Writes a first problem file for a kernel"},
        {Command::tune, "tune", "Tunes a problem, or with `all` every built-in tuner"},
        {Command::check, "check", "Compiles or sanitizes a problem's configurations; needs no GPU"},
        {Command::space, "space", "Counts a problem's valid configurations"},
        {Command::sweep, "sweep", "Tunes problems over a range of sizes"},
        {Command::replay, "replay", "Runs a search over recorded times; needs no GPU"},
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
  std::ranges::for_each(request.repertoire.problems, introduce);
  std::ranges::for_each(request.repertoire.host_tuners, introduce);
  app.description(fmt::format("Tunes {}.", fmt::join(jobs, ", and then ")));
  declare(app, Command::tune, request);
}

void require_consistency(const Request& request) {
  if (request.precisions.size() > 1 && request.command != Command::sweep &&
      (request.command != Command::tune || request.input != kAllTuners))
    throw InputError("--precision: only `hiptune tune all` and `hiptune sweep` take several");
  if (request.options.sanitize &&
      request.options.device.backend.value_or(Backend::cpu) != Backend::cpu)
    throw InputError("--sanitize: it runs on the cpu backend alone");
  for (const HostTuner& tuner : request.repertoire.host_tuners) {
    if (!request.repertoire.is_hiptune || request.input == tuner.name ||
        std::ranges::count(request.inputs, tuner.name) > 0)
      continue;
    for (const Tuner::Flag& flag : tuner.flags) {
      if (request.tuner_flags.contains(flag.name))
        throw InputError("--{}: only {} takes it", flag.name, tuner.name);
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

ProblemRules Request::problem(const std::string& name, Reading reading) const {
  const auto tuner = std::ranges::find(repertoire.host_tuners, name, &HostTuner::name);
  return tuner == repertoire.host_tuners.end() ? load_problem(name, reading)
                                               : tuner->make(tuner_flags);
}

std::optional<Request> parse_command_line(std::vector<std::string> arguments,
                                          Repertoire repertoire) {
  const bool tuner = !repertoire.is_hiptune;
  Request request{std::move(repertoire)};
  request.options.compile = {.cache_folder = default_cache_folder()};
  CLI::App app("Finds the fastest correct configuration of a HIP kernel.", "hiptune");
  app.set_version_flag("--version", "hiptune " HIPTUNE_VERSION);
  app.get_formatter()->column_width(36);
  tuner ? declare_tuner(app, request) : declare_commands(app, request);
  allow_one_dash(arguments, app);
  for (const std::string& argument : arguments) {
    if (argument != "--fresh" && argument != "--mpi") request.command_line += argument + ' ';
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
  require_consistency(request);
  if (tuner) {
    for (const HostTuner& own : request.repertoire.host_tuners)
      request.repertoire.problems.push_back(own.make(request.tuner_flags));
  }
  for (const std::string& file : request.warm_starts)
    request.options.search.priors.push_back(read_recording(file));
  return request;
}

}  // namespace hiptune
