#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/options.hpp"

namespace hiptune {

enum class Command { devices, tune, check, space, replay, init, report };

/// What a command line asks for.
struct Request {
  Command command = Command::tune;
  /// A problem, a tuner's name, or the file to replay.
  std::string input;
  /// What a tuner's own program tunes, in turn.
  std::vector<ProblemRules> problems;
  /// More than one only for `tune all`. The options hold the first.
  std::vector<Precision> precisions;
  RunOptions options;
  std::optional<Target> architecture;
  std::vector<std::string> warm_starts;
  /// For `init`.
  std::string kernel;
  std::size_t in_flight = 1;
  std::string trace;
  /// The arguments, less --fresh: what makes two commands the same one.
  std::string command_line;
};

/// The name that stands for every built-in tuner.
inline constexpr std::string_view kAllTuners = "all";

/// Reads the arguments of `hiptune`, or with `problems` those of the program that tunes them.
/// Returns nothing once it has answered --help or --version. Throws InputError.
std::optional<Request> parse_command_line(std::vector<std::string> arguments,
                                          std::vector<ProblemRules> problems);

}  // namespace hiptune
