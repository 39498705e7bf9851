#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/options.hpp"

namespace hiptune {

enum class Command { devices, tune, check, space, replay };

/// What a command line asks for.
struct Request {
  Command command = Command::tune;
  /// A problem, a tuner's name, or the file to replay.
  std::string input;
  /// What a tuner's program tunes after `input`.
  std::vector<std::string> further_tuners;
  /// More than one only for `tune all`. The options hold the first.
  std::vector<Precision> precisions;
  RunOptions options;
  std::optional<Target> architecture;
  std::vector<std::string> warm_starts;
  std::size_t in_flight = 1;
  std::string trace;
  /// The arguments, less --fresh: what makes two commands the same one.
  std::string command_line;
};

/// The name that stands for every built-in tuner.
inline constexpr std::string_view kAllTuners = "all";

/// Reads the arguments of `hiptune`, or with `tuner` those of the program for those tuners, whose
/// names are separated by commas.
/// Returns nothing once it has answered --help or --version. Throws InputError.
std::optional<Request> parse_command_line(std::vector<std::string> arguments,
                                          const std::optional<std::string>& tuner);

}  // namespace hiptune
