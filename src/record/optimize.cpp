// Proves changes on the program itself.
#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "record/changes.hpp"
#include "record/recorded_program.hpp"
#include "record/working_copy.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace record {
namespace {

double launch_time_in(const LaunchLog& log, const std::string& function) {
  const std::vector<RecordedKernel> kernels = log.kernels();
  const auto kernel = std::ranges::find(kernels, function, &RecordedKernel::name);
  return kernel == kernels.end() || kernel->milliseconds == 0
             ? INFINITY
             : kernel->milliseconds / static_cast<double>(kernel->launches);
}

/// A line that both of the program's own runs print must come again, unless it tells of speed or
/// time.
std::optional<std::string> difference_in_output(const LaunchLog& first, const LaunchLog& second,
                                                const LaunchLog& changed) {
  static const std::regex kOfSpeed(
      R"(time|sec|elapsed|took|(\b|\d)[mun]?s\b|/s|flop|ops\b|throughput|bandwidth|speed|\brate|perf|latency|cycle|\d:\d\d)",
      std::regex::icase);
  static const std::regex kVerdict("pass|fail|error|success|correct|match|valid",
                                   std::regex::icase);
  constexpr std::size_t kLongest = 300;
  if (changed.status != first.status) return "the program " + describe_exit(changed.status);
  if (changed.was_ended)
    return first.was_ended ? std::nullopt : std::optional("the program did not end");
  const auto lines_of = [](const LaunchLog& log) {
    const std::vector<std::string_view> lines = split(log.output, '\n');
    return std::multiset(lines.begin(), lines.end());
  };
  const auto once = lines_of(first);
  const auto again = lines_of(second);
  const auto now = lines_of(changed);
  for (auto line = once.begin(); line != once.end(); line = once.upper_bound(*line)) {
    if (now.count(*line) >= std::min(once.count(*line), again.count(*line))) continue;
    const std::string start(line->substr(0, kLongest));
    if (!std::regex_search(start, kOfSpeed) ||
        (std::regex_search(start, kVerdict) && start.find_first_of("0123456789") == start.npos))
      return fmt::format("the program no longer prints '{}'", one_line(start));
  }
  return std::nullopt;
}

class PatchProof {
 public:
  PatchProof(const ProgramRecording& recording, ProgramRunner runner, WorkingCopy& copy)
      : recording_(recording), runner_(std::move(runner)), copy_(copy) {}

  /// Drops the changes that fail, and says why. The others get the gains that the program has
  /// shown.
  void narrow(std::vector<KernelChange>& changes, std::vector<std::string>& notes) {
    while (!changes.empty()) {
      const std::map<std::string, std::string> faults = faults_of(changes);
      if (faults.empty()) return;
      for (const auto& [kernel, fault] : faults)
        notes.push_back(fmt::format("{}: its change was dropped, as {}", kernel, fault));
      std::erase_if(changes,
                    [&](const KernelChange& change) { return faults.contains(change.kernel); });
    }
  }

 private:
  LaunchLog run_saving(const std::vector<KernelChange>& changes) const {
    RecorderSettings settings =
        recording_.sources.recorder_settings(2 * runner_.command.data_limit_bytes);
    settings.follows_plan = true;
    for (const KernelChange& change : changes) {
      for (const SavedLaunch& launch : recording_.problems.at(change.kernel).launches())
        settings.plan.emplace(change.kernel, launch.ordinal);
    }
    LaunchLog log = runner_.run(settings);
    if (runner_.stop.stop_requested()) throw Interrupted();
    return log;
  }

  std::optional<std::string> difference_in_results(const std::string& kernel,
                                                   const LaunchLog& changed) const {
    const auto key = [](const SavedLaunch& launch) {
      return std::pair(KernelName(launch.shape.symbol).function, launch.ordinal);
    };
    for (const SavedLaunch& original : recording_.problems.at(kernel).launches()) {
      const auto own = std::ranges::find(changed.launches, key(original), key);
      if (own == changed.launches.end()) return "the program no longer makes the recorded launch";
      if (const auto difference = recording_.problems.at(kernel).difference_in(*own, original))
        return "its result differs in the program: " + one_line(*difference);
    }
    return std::nullopt;
  }

  std::map<std::string, std::string> faults_of(std::vector<KernelChange>& changes) {
    std::optional<std::string> fault_of_all;
    copy_.set_files(files_with(changes));
    try {
      runner_.build();
    } catch (const Error& error) {
      fault_of_all = one_line(error.what());
    }
    const LaunchLog saved = fault_of_all ? LaunchLog() : run_saving(changes);
    const LaunchLog timed = fault_of_all ? LaunchLog() : run_saving({});
    // The unchanged sources judge the results.
    copy_.set_files({});
    for (const LaunchLog* log : {&saved, &timed}) {
      if (!fault_of_all)
        fault_of_all = difference_in_output(recording_.log, recording_.survey, *log);
    }
    std::map<std::string, std::string> faults;
    for (KernelChange& change : changes) {
      if (saved.totals.empty()) break;
      change.gain =
          launch_time_in(recording_.survey, change.kernel) / launch_time_in(timed, change.kernel);
      const double other_gain =
          launch_time_in(recording_.log, change.kernel) / launch_time_in(saved, change.kernel);
      if (const auto difference = difference_in_results(change.kernel, saved)) {
        faults[change.kernel] = *difference;
      } else if (!fault_of_all && !(change.gain >= kLeastGain && other_gain > 1)) {
        faults[change.kernel] = fmt::format("it is {:.2f} times as fast in the program",
                                            std::min(change.gain, other_gain));
      }
    }
    // Where no kernel shows the cause, the lightest goes first.
    if (fault_of_all && faults.empty()) faults[changes.back().kernel] = *fault_of_all;
    return faults;
  }

  const ProgramRecording& recording_;
  ProgramRunner runner_;
  WorkingCopy& copy_;
};

}  // namespace
}  // namespace record

Patch optimize_program(Session& session, const ProgramCommand& command, const Options& options) {
  using namespace record;
  if (command.build.empty()) throw InputError("--build: give the command that builds the program");
  const auto tell = [&](const std::string& note) {
    for (Observer* observer : options.observers) observer->on_note(note);
  };
  const ScratchFolder scratch;
  WorkingCopy copy(std::filesystem::current_path(), scratch.path() / "copy");
  ProgramRunner runner{copy.moved(command), copy.path(),
                       make_recording_folder(scratch.path() / "recording"), options.stop, true};
  tell("Building and recording a copy of the working folder");
  const ProgramRecording recording(session, runner, true);
  for (const std::string& line : recording.program.lines()) tell(line);
  if (recording.program.kernels.empty() && !options.stop.stop_requested())
    throw Error("no kernel was recorded. The program printed:\n" +
                recording.log.output.substr(0, 2000));
  tune_program(session, recording.program, options);
  if (options.stop.stop_requested()) throw Interrupted();
  std::vector<std::string> notes;
  std::vector<KernelChange> changes = changes_of(recording.program, notes);
  if (changes.empty()) return {.notes = notes};
  tell("Building and running the copy with the changes");
  // A change may make the program hang.
  if (!command.run_limit_s) runner.command.run_limit_s = 30 + 10 * recording.log.seconds;
  PatchProof(recording, runner, copy).narrow(changes, notes);
  // A build may write outside the copy, as to ../bin, and must leave nothing patched there.
  copy.set_files({});
  runner.build();
  Patch patch = patch_of(changes, copy.path(), "in the program", std::move(notes));
  double before = 0;
  double after = 0;
  for (const RecordedKernel& kernel : recording.program.kernels) {
    const auto change = std::ranges::find(changes, kernel.name, &KernelChange::kernel);
    before += kernel.milliseconds;
    after += kernel.milliseconds / (change != changes.end() ? change->gain : 1);
  }
  if (!changes.empty())
    patch.notes.push_back(
        fmt::format("All kernels together are {:.2f} times as fast", before / after));
  return patch;
}

}  // namespace hiptune
