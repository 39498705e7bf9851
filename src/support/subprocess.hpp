#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

#include "support/descriptor.hpp"

namespace hiptune {

struct SpawnOptions {
  std::vector<std::string> command;
  /// NAME=value entries, which replace the inherited ones of those names.
  std::vector<std::string> environment;
  /// Which of our descriptors (first) the child gets under which number (second).
  std::vector<std::pair<int, int>> descriptors;
  /// Keeps the terminal's Ctrl-C from it, and lets one signal end it with its children.
  bool own_group = false;
  /// The child's working folder. By default it is ours.
  std::string folder = {};
  /// Undoes our ignoring of a closed pipe and of the limit on a file's size.
  bool default_signals = false;
};

/// Owns a child process, and kills it rather than leave it behind.
class Subprocess {
 public:
  explicit Subprocess(const SpawnOptions& options);
  /// Takes over a forked child that leads a group of its own.
  explicit Subprocess(pid_t id) : id_(id), own_group_(true) {}
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  void kill() const;
  bool exits_within(double seconds) const;
  /// Returns its wait status.
  int wait();
  /// Gives it some time to exit, kills what is left of its group, and returns its wait status.
  int end(double grace_s);

 private:
  pid_t id_ = 0;
  bool own_group_;
};

struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

struct CommandResult {
  int status = 0;
  /// Standard output and error together.
  std::string output;
};

CommandResult run_command(std::vector<std::string> command);

/// "was killed by signal 11 (Segmentation fault)", "exited with code 1"
std::string describe_exit(int wait_status);

}  // namespace hiptune
