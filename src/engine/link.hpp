#pragma once

#include <poll.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "problem/target.hpp"
#include "support/files.hpp"

namespace hiptune {

struct WorkerSpec {
  /// "compile" or "measure".
  std::string role;
  Backend backend = Backend::cpu;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
};

/// The end of a worker.
struct Loss {
  bool timed_out = false;
  /// By a signal that a kernel or a compiler does not bring upon itself.
  bool from_outside = false;
  /// "took more than 2 s", "was killed by signal 11 (Segmentation fault)"
  std::string how;
  /// The end of what it printed.
  std::string output;
};

/// What to wait for.
struct Watch {
  std::vector<pollfd> descriptors;
  double seconds = 0.1;

  /// Returns early for a signal too.
  void wait();
};

/// Carries encoded messages to one worker, here or on another rank, and owns that worker.
/// Nothing here blocks for long.
class Link {
 public:
  virtual ~Link() = default;

  virtual void send(std::string message) = 0;
  virtual std::optional<std::string> receive() = 0;
  /// Once receive() has given all that it said.
  virtual std::optional<Loss> loss() = 0;
  /// Its loss follows.
  virtual void kill() = 0;
  /// Lets an idle worker end by itself, so that it releases what it holds.
  virtual void dismiss() {}
  virtual void add_to(Watch& watch) const = 0;
};

/// `scratch` takes its temporary files, which a killed worker cannot remove.
using LinkMaker = std::function<std::unique_ptr<Link>(const WorkerSpec& spec, const Path& scratch)>;

/// Starts a process on this machine. Throws Error where this build has no such worker.
std::unique_ptr<Link> start_process(const WorkerSpec& spec, const Path& scratch);

}  // namespace hiptune
