// What a command line asks for, in the types of the public interface.
#pragma once

#include "hiptune/hiptune.hpp"

namespace hiptune {

enum class Command {
  devices,
  doctor,
  tune,
  check,
  space,
  replay,
  init,
  sweep,
  report,
  apply,
  record,
  optimize,
  db_add,
  db_lookup,
  db_list,
  db_remove,
  db_export,
  db_diff
};

/// What a program can tune.
struct TunerSet {
  /// A tuner's own program tunes these in turn.
  std::vector<Problem> problems;
  /// `hiptune` offers these by name. A tuner's own program may have one in place of problems.
  std::vector<Tuner> host_tuners;
  bool is_hiptune = false;
};

struct Request : Settings {
  TunerSet tuners;
  Command command = Command::tune;
  /// The problem, tuner, database or other file that the command reads.
  std::string input;
  /// Some commands take any number of those.
  std::vector<std::string> inputs;
  Tuner::Given tuner_flags;
  ProgramCommand program;

  std::optional<Target> architecture;
  std::size_t in_flight = 1;
  bool sanitize = false;
  bool mpi = false;
  /// For `doctor`, whose `inputs` name the tests to run.
  bool self_test = false;
  bool tests_hang = false;

  // For `init`, `report` and `db`.
  std::string kernel;
  std::vector<std::string> include_paths;
  std::vector<std::string> macros;
  std::string compile_commands;
  std::optional<ReportFormat> format;
  DeviceQuery query;
  /// Set if flags name the timing method, or the objective.
  bool names_method = false;
  bool names_objective = false;
  bool allow_cpu = false;

  /// Returns a host tuner's problem with the given flags, a built-in one, or a file's.
  Problem problem(const std::string& name) const;
};

/// This name stands for every built-in tuner.
inline constexpr std::string_view kAllTuners = "all";

/// Returns nothing once it has answered --help or --version, and
/// throws InputError for bad flags.
std::optional<Request> parse_command_line(std::vector<std::string> arguments, TunerSet tuners);

}  // namespace hiptune
