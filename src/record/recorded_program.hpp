// One recording, from the build to the problems in its folder.
#pragma once

#include "record/kernel_problem.hpp"

namespace hiptune::record {

/// Holds what `optimize` needs beyond the folder, to prove a patch.
struct ProgramRecording {
  ProgramRecording(Session& session, const ProgramRunner& runner, bool may_run_twice = false);

  ProgramSources sources;
  /// A first run that saves nothing, and tells which kernels matter.
  LaunchLog survey;
  LaunchLog log;
  RecordedProgram program;
  std::map<std::string, KernelProblem> problems;

 private:
  void add_problems(Session& session, const std::stop_token& stop);
};

}  // namespace hiptune::record
