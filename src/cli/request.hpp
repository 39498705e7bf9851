#pragma once

#include <optional>
#include <string>
#include <vector>

#include "database/shelf.hpp"
#include "engine/options.hpp"
#include "hiptune/hiptune.hpp"
#include "problem/problem_file.hpp"
#include "report/formats.hpp"

namespace hiptune {

enum class Command {
  devices,
  tune,
  check,
  space,
  replay,
  init,
  sweep,
  report,
  db_add,
  db_lookup,
  db_list,
  db_remove,
  db_export,
  db_diff
};

/// A tuner whose problem is made by code, from flags of its own.
struct HostTuner {
  std::string name;
  std::string description;
  std::vector<Tuner::Flag> flags;
  std::function<ProblemRules(const Tuner::Given&)> make;
};

/// What a program can tune.
struct Repertoire {
  /// A tuner's own program tunes these in turn.
  std::vector<ProblemRules> problems;
  /// `hiptune` offers these by name. A tuner's own program may have one in place of problems.
  std::vector<HostTuner> host_tuners;
  bool is_hiptune = false;
};

/// What a command line asks for.
struct Request {
  Repertoire repertoire;
  Command command = Command::tune;
  /// A problem, a tuner's name, a database, or another file that the command reads.
  std::string input;
  /// For the commands that take any number.
  std::vector<std::string> inputs;
  Tuner::Given tuner_flags;
  /// More than one only for `tune all` and `sweep`. The options hold the first.
  std::vector<Precision> precisions;
  RunOptions options;
  std::optional<Target> architecture;
  std::vector<std::string> warm_starts;
  std::size_t in_flight = 1;
  std::string trace;
  bool mpi = false;
  /// The arguments, less --fresh: what makes two commands the same one.
  std::string command_line;

  // For `sweep`. The assignments hold lists.
  Assignment ranges;
  Assignment variants;
  bool fixed = false;

  // For `init`, `report` and `db`.
  std::string kernel;
  std::optional<Format> format;
  Asker asker;
  bool allow_cpu = false;

  /// A host tuner's problem, a built-in one, or a file's. Throws InputError.
  ProblemRules problem(const std::string& name, Reading reading = Reading::whole) const;
};

/// The name that stands for every built-in tuner.
inline constexpr std::string_view kAllTuners = "all";

/// Returns nothing once it has answered --help or --version. Throws InputError.
std::optional<Request> parse_command_line(std::vector<std::string> arguments,
                                          Repertoire repertoire);

}  // namespace hiptune
