// Makes an unmodified program faster. docs/optimize.md explains each step.
#pragma once

#include "hiptune/session.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// How a user's program is built and run, from the working folder.
struct ProgramCommand {
  std::vector<std::string> arguments;
  /// A command for the shell. The compilers that it starts tell the sources and their flags.
  std::string build = {};
  /// Tells the same, in place of a build.
  std::filesystem::path compile_commands = {};
  /// The program is ended after this long.
  std::optional<double> run_limit_s = {};
  std::uint64_t data_limit_bytes = std::uint64_t{8} << 30;
};

/// All launches of one function, with any template arguments.
struct RecordedKernel {
  std::string name;
  std::int64_t launches = 0;
  double milliseconds = 0;
  /// Names its problem file in the recording's folder, if it has one.
  std::string problem = {};
  /// Says why it has none, or what its problem leaves out.
  std::string remark = {};
  /// A search of its problem takes about this long to get going.
  double replay_seconds = 0;
};

struct RecordedProgram {
  std::filesystem::path folder;
  /// The program ran here, and a patch names files from here.
  std::filesystem::path working_folder;
  /// As a shell gives it. It is 0 where the program was ended at its limit.
  int exit_code = 0;
  /// The heaviest comes first.
  std::vector<RecordedKernel> kernels = {};
  std::vector<std::string> notes = {};

  static RecordedProgram read(const std::filesystem::path& folder);
  /// Returns the notes, and a line for each kernel.
  std::vector<std::string> lines() const;
};

/// Runs the program with this process's input and output, and fills a new folder with a problem for
/// each kernel that matters. A request on `stop` ends the program, and keeps what it has done.
HIPTUNE_EXPORT RecordedProgram record_program(Session& session, const ProgramCommand& command,
                                              const std::filesystem::path& folder,
                                              const std::stop_token& stop = {});

/// Tunes each problem, and then finds which of its winner's changes are needed. The results go to
/// the recording's folder. Options::time_limit_s is shared among the kernels.
HIPTUNE_EXPORT std::vector<Results> tune_program(Session& session, const RecordedProgram& program,
                                                 const Options& options = {});

struct Patch {
  /// For `patch -p1`. It is empty where nothing gains.
  std::string text;
  /// Says what changes, what that gains, and what was dropped.
  std::vector<std::string> notes = {};
};

/// Takes the results of tune_program(), and changes no source.
HIPTUNE_EXPORT Patch patch_for(const RecordedProgram& program);

/// Records and tunes a copy of the working folder. It then builds and runs the copy with the
/// changes, and keeps those that are right and faster there.
HIPTUNE_EXPORT Patch optimize_program(Session& session, const ProgramCommand& command,
                                      const Options& options = {});

}  // namespace hiptune
