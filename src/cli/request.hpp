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
  RunOptions options;
  std::optional<Target> architecture;
  std::vector<std::string> warm_starts;
  std::size_t in_flight = 1;
  std::string trace;
};

/// Reads the arguments of `hiptune`, or with `tuner` those of that tuner's own program.
/// Returns nothing once it has answered --help or --version. Throws InputError.
std::optional<Request> parse_command_line(std::vector<std::string> arguments,
                                          const std::optional<std::string>& tuner);

}  // namespace hiptune
