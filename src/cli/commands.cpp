#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/conclusion.hpp"
#include "cli/database_commands.hpp"
#include "cli/init.hpp"
#include "cli/report.hpp"
#include "cli/sweep.hpp"
#include "cli/tune_all.hpp"
#include "engine/devices.hpp"
#include "engine/interrupt.hpp"
#include "engine/relay.hpp"
#include "engine/sanitize.hpp"
#include "engine/tune.hpp"
#include "problem/problem_file.hpp"
#include "results/recording.hpp"
#include "results/results_file.hpp"
#include "search/replay.hpp"
#include "support/figures.hpp"

namespace hiptune {
namespace {

int list_devices(Console& console) {
  constexpr double kGiB = 1 << 30;
  for (const BackendSurvey& survey : survey_backends()) {
    const std::string_view backend = name_of(survey.backend);
    if (survey.devices.empty())
      console.line(fmt::format("{:6}  unavailable: {}", backend, survey.reason));
    for (const Target& device : survey.devices) {
      console.line(fmt::format("{:6}  device {}: {} ({}), {}, waves of {}, {:.0f} GiB", backend,
                               &device - survey.devices.data(), device.name, device.architecture,
                               counted(device.compute_units, "compute unit"), device.wave_size,
                               static_cast<double>(device.memory_bytes) / kGiB));
    }
  }
  return kDone;
}

Target target_of(const Request& request) {
  return request.architecture ? *request.architecture : present_target(request.options.device);
}

int count_space(const Request& request, Console& console) {
  const ProblemRules problem = request.problem(request.input, Reading::space);
  const Instance instance(problem, request.options.choices, target_of(request));
  const Space& space = instance.space();
  for (const Parameter& parameter : space.parameters()) {
    console.note(fmt::format("{}: {}", parameter.name, Value(parameter.values).literal()));
  }
  if (space.size() == 0) {
    console.note(fmt::format("These constraints removed every configuration: {}",
                             fmt::join(space.culprits(), "; ")));
  }
  const std::optional<double> count = space.count();
  console.note(fmt::format(
      "Of {}, this many are valid on {}{}:", counted(space.cartesian_size(), "combination"),
      instance.target().name, count ? "" : ", by an estimate, as they are too many to count"));
  console.line(fmt::format("{:.0f}", count.value_or(space.size())));
  return kDone;
}

ExitCode run_check(const Request& request, Console& console, Trace& trace) {
  const ProblemRules problem = request.problem(request.input);
  Table table(console);
  return conclude(request.options.sanitize
                      ? sanitize(problem, request.options, table, trace)
                      : check(problem, target_of(request), request.options, table, trace),
                  table, console);
}

/// The problem, and then what else its program tunes, each into a file of its own.
ExitCode tune_in_turn(const Request& request, Console& console, Trace& trace) {
  const std::vector<ProblemRules> problems = request.repertoire.problems.empty()
                                                 ? std::vector{request.problem(request.input)}
                                                 : request.repertoire.problems;
  ExitCode worst = kDone;
  for (const ProblemRules& problem : problems) {
    RunOptions options = request.options;
    if (&problem != problems.data()) {
      console.line("");
      if (auto& output = options.output) {
        output->replace_filename(fmt::format("{}_{}{}", output->stem().string(), problem.name,
                                             output->extension().string()));
      }
    }
    Table table(console);
    worst = std::max(worst, conclude(tune(problem, options, table, trace), table, console));
    if (worst == kInterrupted) break;
  }
  return worst;
}

int run_problem(const Request& request, Console& console) {
  Trace trace(request.trace);
  catch_signals();
  const ExitCode code = request.command == Command::check   ? run_check(request, console, trace)
                        : request.command == Command::sweep ? sweep(request, console, trace)
                        : request.input == kAllTuners       ? tune_all(request, console, trace)
                                                            : tune_in_turn(request, console, trace);
  trace.close();
  return code;
}

int run_replay(const Request& request, Console& console) {
  const std::optional<Path>& output = request.options.output;
  if (output) require_writable(*output);
  Table table(console);
  Results results = Replay(read_recording(request.input).trials)
                        .run(request.options.search, request.in_flight, table);
  if (output) write_results(*output, results);
  results.file = output;
  return conclude(results, table, console);
}

/// A slip of the hand must not cost the user a file that the command reads.
void refuse_overwriting_input(const Request& request) {
  std::vector<std::string> read = request.inputs;
  read.push_back(request.input);
  for (const auto& [flag, value] : request.tuner_flags) read.push_back(value);
  for (const Path& written : {request.options.output.value_or(""), Path(request.trace)}) {
    for (const std::string& input : read) {
      std::error_code missing;
      if (std::filesystem::equivalent(written, input, missing))
        throw InputError("{} is the input, and would be overwritten", written.string());
    }
  }
  std::vector<std::string> others = request.warm_starts;
  if (request.options.output) others.push_back(*request.options.output);
  for (const std::string& other : others) {
    if (!request.trace.empty() && !other.empty() &&
        std::filesystem::absolute(other).lexically_normal() ==
            std::filesystem::absolute(request.trace).lexically_normal()) {
      throw InputError("--trace: {} is a results file of this run, and would be overwritten",
                       other);
    }
  }
}

int execute(const Request& request) {
  refuse_overwriting_input(request);
  Console console(!request.mpi);
  switch (request.command) {
    case Command::devices:
      return list_devices(console);
    case Command::space:
      return count_space(request, console);
    case Command::replay:
      return run_replay(request, console);
    case Command::init:
      write_draft(request, console);
      return kDone;
    case Command::report:
      write_report(request);
      return kDone;
    default:
      return request.command >= Command::db_add ? run_database_command(request, console)
                                                : run_problem(request, console);
  }
}

int complain(const std::exception& error, ExitCode code) {
  std::fputs(fmt::format("hiptune: {}\n", error.what()).c_str(), stderr);
  return code;
}

}  // namespace

int run_program(int argc, char** argv, const std::function<Repertoire()>& repertoire) {
  // It ends after any complaint, since its end waits for the other ranks.
  std::optional<Cluster> job;
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    // Before the flags are read: they may name files that only rank 0 has.
    if (std::ranges::count(arguments, "--mpi") + std::ranges::count(arguments, "-mpi") > 0) {
      std::unique_ptr<Fabric> fabric = join_mpi_job();
      if (fabric->rank() > 0) {
        catch_signals();
        relay(*fabric);
        return kDone;
      }
      job.emplace(std::move(fabric));
    }
    std::optional<Request> request = parse_command_line(arguments, repertoire());
    if (!request) return kDone;
    if (job) request->options.device.cluster = &*job;
    return execute(*request);
  } catch (const Interrupted&) {
    return kInterrupted;
  } catch (const InputError& error) {
    return complain(error, kBadInput);
  } catch (const std::invalid_argument& error) {
    return complain(error, kBadInput);
  } catch (const std::exception& error) {
    return complain(error, kFailed);
  }
}

}  // namespace hiptune
