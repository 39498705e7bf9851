#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/figures.hpp"
#include "support/files.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

ExitCode list_devices(Console& console) {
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

ExitCode count_space(const Request& request, Console& console) {
  const SpaceCount space =
      Session(request.session)
          .count(request.problem(request.input), request.options, request.architecture);
  for (const Parameter& parameter : space.parameters) {
    console.note(fmt::format("{}: {}", parameter.name, Value(parameter.values).literal()));
  }
  if (space.valid == 0) {
    console.note(fmt::format("These constraints removed every configuration: {}",
                             fmt::join(space.culprits, "; ")));
  }
  console.note(fmt::format(
      "Of {}, this many are valid on {}{}:", counted(space.combinations, "combination"),
      space.target.name, space.estimated ? ", by an estimate, as they are too many to count" : ""));
  console.line(fmt::format("{:.0f}", space.valid));
  return kDone;
}

ExitCode write_draft(const Request& request, Console& console) {
  const Path output =
      request.options.output.value_or(Path(request.input).filename().replace_extension(".json"));
  require_writable(output);
  const Draft draft =
      Problem::draft({.source = request.input,
                      .kernel = request.kernel,
                      .file = output,
                      .include_paths = {request.include_paths.begin(), request.include_paths.end()},
                      .macros = request.macros,
                      .compile_commands = request.compile_commands});
  const Problem problem(draft.definition);
  if (std::filesystem::exists(output))
    throw InputError(
        fmt::format("{} exists; remove it, or choose another --output", output.string()));
  replace_file(output, problem.file_text());
  console.note(fmt::format("Wrote {} for the kernel {}", output.string(),
                           problem.definition().launches[0].kernel));
  for (const std::string& note : draft.notes) console.note(note);
  const bool has_choice = std::ranges::any_of(
      draft.definition.parameters,
      [](const ParameterRule& rule) { return rule.values.text().find(',') != std::string::npos; });
  console.note(has_choice ? "Then run: hiptune tune " + output.string()
                          : "It has nothing to tune, until you give a parameter several values");
  return kDone;
}

/// A slip of the hand must not cost the user a file that the command reads.
void refuse_overwriting_input(const Request& request) {
  std::vector<std::string> read = request.inputs;
  read.push_back(request.input);
  for (const auto& [flag, value] : request.tuner_flags) read.push_back(value);
  for (const Path& written : {request.options.output.value_or(""), Path(request.session.trace)}) {
    for (const std::string& input : read) {
      std::error_code missing;
      if (std::filesystem::equivalent(written, input, missing))
        throw InputError(
            fmt::format("{} is the input, and would be overwritten", written.string()));
    }
  }
  std::vector<std::string> others;
  std::ranges::transform(request.options.warm_start, std::back_inserter(others), &Recording::file);
  if (request.options.output) others.push_back(*request.options.output);
  for (const std::string& other : others) {
    if (!request.session.trace.empty() && !other.empty() &&
        std::filesystem::absolute(other).lexically_normal() ==
            std::filesystem::absolute(request.session.trace).lexically_normal()) {
      throw InputError(fmt::format(
          "--trace: {} is a results file of this run, and would be overwritten", other));
    }
  }
}

}  // namespace

int execute(const Request& request) {
  refuse_overwriting_input(request);
  Console console(!request.mpi);
  // A folder may be named like a built-in tuner by chance.
  std::error_code missing;
  const bool is_recording =
      std::filesystem::is_directory(request.input, missing) &&
      (std::filesystem::exists(Path(request.input) / "recording.json", missing) ||
       request.input.find('/') != std::string::npos);
  switch (request.command) {
    case Command::devices:
      return list_devices(console);
    case Command::doctor:
      return run_doctor_command(request, console);
    case Command::space:
      return count_space(request, console);
    case Command::replay:
      return run_replay_command(request, console);
    case Command::init:
      return write_draft(request, console);
    case Command::report:
      return run_report_command(request);
    case Command::apply:
      return is_recording ? apply_recording(request, console) : run_apply_command(request, console);
    case Command::record:
      return run_record_command(request);
    case Command::optimize:
      return run_optimize_command(request, console);
    case Command::db_export:
      return run_export_command(request);
    case Command::tune:
      return is_recording ? tune_recording(request, console) : run_tuning_command(request, console);
    case Command::check:
    case Command::sweep:
      return run_tuning_command(request, console);
    default:
      return run_database_command(request, console);
  }
}

}  // namespace hiptune
