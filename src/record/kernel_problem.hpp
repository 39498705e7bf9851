// Makes the problem of one recorded kernel.
#pragma once

#include "record/program_run.hpp"
#include "record/program_text.hpp"
#include "record/replay_check.hpp"

namespace hiptune::record {

/// The sources of a recording, as its build compiled them.
struct ProgramSources {
  /// Without any compile commands, it takes the sources in the working folder.
  ProgramSources(const Path& working_folder, const Path& compile_commands);

  RecorderSettings recorder_settings(std::uint64_t limit_bytes) const;

  ProgramText text;
  /// Empty where the flags are unknown.
  Path compile_commands;
  /// Names the sources that could not be read, and why.
  std::vector<std::string> faults;
};

class KernelProblem {
 public:
  /// Throws Error with the reason why the kernel cannot be replayed. The arguments must outlive
  /// this.
  KernelProblem(Session& session, const ProgramSources& sources, const LaunchLog& log,
                const std::string& function, const Path& folder, const std::stop_token& stop);

  const ProblemDefinition& definition() const { return problem_; }
  /// Returns the launches that it checks.
  const std::vector<SavedLaunch>& launches() const { return launches_; }
  double replay_seconds() const { return check_.value().longest_seconds(); }
  /// Says what the problem leaves out.
  const std::string& remark() const { return remark_; }
  /// Returns how a launch of another build differs from what this source gives on the same data.
  std::optional<std::string> difference_in(const SavedLaunch& changed,
                                           const SavedLaunch& original) const;

 private:
  void choose_launches(const LaunchLog& log, const std::string& function);
  OtherCall call_for(const SavedLaunch& launch) const;
  void replay();
  void add_knobs();

  const ProgramSources& sources_;
  /// The heaviest comes first.
  std::vector<LaunchShape> ways_;
  std::vector<SavedLaunch> launches_;
  /// One for each of the launches.
  std::vector<OtherCall> calls_;
  /// The definitions that may be the kernel's. Several differ in types, or in an #if.
  std::vector<const SourceFunction*> definitions_;
  bool is_overloaded_ = false;
  std::optional<ReplayCheck> check_;
  ProblemDefinition problem_;
  std::string remark_;
};

}  // namespace hiptune::record
