// How the coordinator reaches one worker.
#pragma once

#include <poll.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/built_in_names.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace hiptune {

struct WorkerSpec {
  /// The role is "compile" or "measure".
  std::string role;
  Backend backend = Backend::cpu;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
};

/// The end of a worker.
struct Loss {
  bool timed_out = false;
  /// Set if it died of a signal that a kernel or a compiler does not bring upon itself.
  bool from_outside = false;
  /// A phrase such as "took more than 2 s" or "was killed by signal 11".
  std::string how;
  /// Holds the end of what it printed.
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
  /// Reports the end of the worker, once receive() has given all that it said.
  virtual std::optional<Loss> loss() = 0;
  /// Returns a count that grows while a long message is on its way, in either direction.
  virtual std::uint64_t traffic() const { return 0; }
  /// The loss of the worker is reported afterwards.
  virtual void kill() = 0;
  /// Lets an idle worker end by itself, so that it releases what it holds.
  virtual void dismiss() {}
  virtual void add_to(Watch& watch) const = 0;
};

/// `scratch` takes its temporary files, which a killed worker cannot remove.
using LinkMaker = std::function<std::unique_ptr<Link>(const WorkerSpec& spec, const Path& scratch)>;

/// Starts a process on this machine. Throws Error where this build has no such worker.
std::unique_ptr<Link> start_process(const WorkerSpec& spec, const Path& scratch);
/// Makes a worker of a copy of this process. `serve` gets its socket, and returns its exit code.
std::unique_ptr<Link> fork_process(const std::function<int()>& fork,
                                   const std::function<int(Descriptor)>& serve);

}  // namespace hiptune
