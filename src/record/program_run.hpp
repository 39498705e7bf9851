// Runs a user's build and program, with the libraries that watch them.
#pragma once

#include "hiptune/optimize.hpp"
#include "record/launch_log.hpp"
#include "support/files.hpp"

namespace hiptune::record {

/// What the processes of one run have written.
struct LaunchLog {
  std::vector<LaunchTotal> totals;
  std::vector<SavedLaunch> launches;
  /// A wait status. It is 0 where the program was ended from here.
  int status = 0;
  bool was_ended = false;
  double seconds = 0;
  /// Standard output and error, where they were captured.
  std::string output;

  /// Returns the functions that it launched, with the heaviest first.
  std::vector<RecordedKernel> kernels() const;
};

/// Makes a folder that only this user can read, with the folders for the log and the data.
/// Throws InputError where it exists and is not empty.
Path make_recording_folder(const Path& folder);

struct ProgramRunner {
  ProgramCommand command;
  Path working_folder;
  Path recording;
  std::stop_token stop;
  /// Otherwise the program has this process's input and output.
  bool captures_output = false;

  /// Returns a compile_commands.json of what was compiled. Throws Error where the build fails.
  std::string build() const;
  LaunchLog run(const RecorderSettings& settings) const;
};

bool is_source_file(const Path& path);

}  // namespace hiptune::record
