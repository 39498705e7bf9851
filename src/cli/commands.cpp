#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/request.hpp"
#include "engine/devices.hpp"
#include "engine/interrupt.hpp"
#include "engine/run.hpp"
#include "problem/problem_file.hpp"
#include "report/figures.hpp"
#include "report/summary.hpp"
#include "report/table.hpp"
#include "results/recording.hpp"
#include "results/results_file.hpp"
#include "search/replay.hpp"

namespace hiptune {
namespace {

enum ExitCode { kDone = 0, kFailed = 1, kBadInput = 2, kInterrupted = 130 };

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
  const Problem problem = load_problem(request.input);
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

int conclude(const Results& results, Table& table, Console& console) {
  table.close(results);
  for (const std::string& line : summary_of(results)) console.note(line);
  if (results.stop_reason == StopReason::interrupted) return kInterrupted;
  return std::any_of(results.trials.begin(), results.trials.end(),
                     [](const Trial& trial) { return trial.status == Status::ok; })
             ? kDone
             : kFailed;
}

int run_problem(const Request& request, Console& console) {
  const Problem problem = load_problem(request.input);
  Trace trace(request.trace);
  Table table(console);
  catch_signals();
  const Results results = request.command == Command::tune
                              ? tune(problem, request.options, table, trace)
                              : check(problem, target_of(request), request.options, table, trace);
  trace.close();
  return conclude(results, table, console);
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
  for (const Path& written : {request.options.output.value_or(""), Path(request.trace)}) {
    std::error_code missing;
    if (std::filesystem::equivalent(written, request.input, missing)) {
      throw InputError("{} is the input, and would be overwritten", written.string());
    }
  }
}

int execute(Request request) {
  refuse_overwriting_input(request);
  for (const std::string& file : request.warm_starts) {
    request.options.search.priors.push_back(read_recording(file));
  }
  Console console;
  switch (request.command) {
    case Command::devices:
      return list_devices(console);
    case Command::space:
      return count_space(request, console);
    case Command::replay:
      return run_replay(request, console);
    default:
      return run_problem(request, console);
  }
}

int complain(const std::exception& error, ExitCode code) {
  std::fputs(fmt::format("hiptune: {}\n", error.what()).c_str(), stderr);
  return code;
}

}  // namespace

int run_program(int argc, char** argv, const char* tuner) {
  try {
    std::optional<Request> request =
        parse_command_line({argv + 1, argv + argc},
                           tuner == nullptr ? std::nullopt : std::optional<std::string>(tuner));
    return request ? execute(std::move(*request)) : kDone;
  } catch (const Interrupted&) {
    return kInterrupted;
  } catch (const InputError& error) {
    return complain(error, kBadInput);
  } catch (const std::exception& error) {
    return complain(error, kFailed);
  }
}

}  // namespace hiptune
