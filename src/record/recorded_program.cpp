#include "record/recorded_program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <numeric>

#include "expression/json_place.hpp"
#include "support/figures.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace record {
namespace {

namespace fs = std::filesystem;

constexpr const char* kManifest = "recording.json";
constexpr int kManifestFormat = 1;
constexpr double kLeastShare = 0.03;

void write_owned(const Path& path, std::string_view text) {
  replace_file(path, text, Durability::survives_kill);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

Path compile_commands_of(const ProgramRunner& runner) {
  if (runner.command.arguments.empty())
    throw InputError("give the program and its arguments after --");
  Path own = runner.recording / "compile_commands.json";
  if (!runner.command.build.empty()) write_owned(own, runner.build());
  if (!runner.command.compile_commands.empty())
    return runner.working_folder / runner.command.compile_commands;
  return fs::exists(own) ? own : Path();
}

double total_of(const std::vector<RecordedKernel>& kernels) {
  return std::transform_reduce(kernels.begin(), kernels.end(), 0.0, std::plus(),
                               std::mem_fn(&RecordedKernel::milliseconds));
}

RecorderSettings with_heaviest(const LaunchLog& survey, RecorderSettings settings) {
  const std::vector<RecordedKernel> kernels = survey.kernels();
  std::vector<LaunchTotal> totals = survey.totals;
  std::ranges::stable_sort(totals, std::greater(), &LaunchTotal::milliseconds);
  const double least = kLeastShare * total_of(kernels);
  for (const LaunchTotal& total : totals) {
    const std::string function = KernelName(total.shape.symbol).function;
    if (std::ranges::find(kernels, function, &RecordedKernel::name)->milliseconds >= least)
      settings.heaviest.try_emplace(function, total.shape);
  }
  return settings;
}

void write_manifest(const RecordedProgram& program) {
  Json kernels = Json::array();
  for (const RecordedKernel& kernel : program.kernels)
    kernels.push_back({{"name", kernel.name},
                       {"launches", kernel.launches},
                       {"milliseconds", kernel.milliseconds},
                       {"problem", kernel.problem},
                       {"remark", kernel.remark},
                       {"replay_seconds", kernel.replay_seconds}});
  write_owned(program.folder / kManifest,
              json_text({{"format", kManifestFormat},
                         {"working_folder", program.working_folder.string()},
                         {"exit_code", program.exit_code},
                         {"kernels", kernels},
                         {"notes", program.notes}},
                        2) +
                  '\n');
}

void remove_unused_data(const ProgramRecording& recording) {
  std::string used;
  for (const auto& [name, problem] : recording.problems)
    used += Problem(problem.definition()).file_text();
  for (const Path& file :
       std::set<Path>(fs::directory_iterator(recording.program.folder / "data"), {})) {
    if (used.find(file.filename()) == used.npos) fs::remove(file);
  }
  fs::remove_all(recording.program.folder / "log");
}

}  // namespace

ProgramRecording::ProgramRecording(Session& session, const ProgramRunner& runner,
                                   bool may_run_twice)
    : sources(runner.working_folder, compile_commands_of(runner)),
      survey(may_run_twice ? runner.run({.follows_plan = true}) : LaunchLog()),
      log(runner.run(
          with_heaviest(survey, sources.recorder_settings(runner.command.data_limit_bytes)))),
      program{runner.recording, runner.working_folder,
              WIFSIGNALED(log.status) ? 128 + WTERMSIG(log.status) : WEXITSTATUS(log.status),
              (survey.totals.empty() ? log : survey).kernels(), sources.faults} {
  if (log.was_ended || log.status != 0)
    program.notes.push_back(fmt::format("The program {}, and this is what it did until then",
                                        log.was_ended ? "was ended" : describe_exit(log.status)));
  if (sources.compile_commands.empty())
    program.notes.emplace_back(
        "No compile was seen, so the sources in the working folder are taken with no flags. Give "
        "--build a command that compiles them anew, or give --compile-commands");
  if (program.kernels.empty())
    program.notes.emplace_back(
        "No launch was seen. The program may launch nothing, clear its environment or run under a "
        "profiler, or CUPTI may be missing");
  // To interrupt `record` is the way to end a program that runs for ever.
  add_problems(session, runner.captures_output ? runner.stop : std::stop_token());
  write_manifest(program);
  remove_unused_data(*this);
}

void ProgramRecording::add_problems(Session& session, const std::stop_token& stop) {
  constexpr double kEnoughShare = 0.9;
  constexpr std::size_t kMostProblems = 6;
  const double total = total_of(program.kernels);
  double covered = 0;
  for (RecordedKernel& kernel : program.kernels) {
    if (covered > kEnoughShare * total || kernel.milliseconds < kLeastShare * total ||
        problems.size() == kMostProblems)
      break;
    try {
      const KernelProblem& problem =
          problems
              .try_emplace(kernel.name, session, sources, log, kernel.name, program.folder, stop)
              .first->second;
      write_owned(problem.definition().origin.file, Problem(problem.definition()).file_text());
      kernel.problem = problem.definition().origin.file.filename();
      kernel.remark = problem.remark();
      kernel.replay_seconds = problem.replay_seconds();
      covered += kernel.milliseconds;
    } catch (const Error& error) {
      kernel.remark = one_line(error.what());
    }
  }
}

}  // namespace record

RecordedProgram RecordedProgram::read(const Path& folder) {
  const Path file = folder / record::kManifest;
  if (!std::filesystem::exists(file))
    throw InputError(fmt::format("{}: it has no {}, so `hiptune record` did not write it",
                                 folder.string(), record::kManifest));
  const Json json = parse_json(read_text(file, 64 * kMiB), file.string());
  const JsonPlace place(json, file.string());
  if (const int format = place.at("format").as<int>(); format != record::kManifestFormat)
    throw InputError(fmt::format("{}: its format {} needs a later hiptune", file.string(), format));
  RecordedProgram program{.folder = folder,
                          .working_folder = place.at("working_folder").text(),
                          .exit_code = place.at("exit_code").as<int>(),
                          .notes = place.at("notes").as<std::vector<std::string>>()};
  for (const JsonPlace& kernel : place.items("kernels"))
    program.kernels.push_back({kernel.at("name").text(), kernel.at("launches").as<std::int64_t>(),
                               kernel.at("milliseconds").as<double>(), kernel.at("problem").text(),
                               kernel.at("remark").text(), kernel.value_or("replay_seconds", 0.0)});
  return program;
}

std::vector<std::string> RecordedProgram::lines() const {
  constexpr std::size_t kMostShown = 20;
  std::vector<std::string> all = notes;
  const double total = record::total_of(kernels);
  for (const RecordedKernel& kernel :
       std::span(kernels).first(std::min(kernels.size(), kMostShown))) {
    all.push_back(one_line(fmt::format(
        "{:3.0f}% {}: {} ms in {} launch{}{}{}", total > 0 ? 100 * kernel.milliseconds / total : 0,
        kernel.name, significant(kernel.milliseconds), kernel.launches,
        kernel.launches == 1 ? "" : "es", kernel.problem.empty() ? "" : ", replayed rightly",
        kernel.remark.empty()
            ? ""
            : (kernel.problem.empty() ? "; left out, as " : "; ") + kernel.remark)));
  }
  if (kernels.size() > kMostShown)
    all.push_back(fmt::format("{} lighter kernels are not shown", kernels.size() - kMostShown));
  return all;
}

RecordedProgram record_program(Session& session, const ProgramCommand& command, const Path& folder,
                               const std::stop_token& stop) {
  const Path recording = record::make_recording_folder(folder);
  try {
    return record::ProgramRecording(session,
                                    {command, std::filesystem::current_path(), recording, stop})
        .program;
  } catch (const std::exception&) {
    // The same command can then be given again.
    if (std::filesystem::is_empty(recording / "data")) std::filesystem::remove_all(recording);
    throw;
  }
}

}  // namespace hiptune
