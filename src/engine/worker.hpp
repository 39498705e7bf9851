#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/channel.hpp"
#include "support/files.hpp"
#include "support/subprocess.hpp"

namespace hiptune {

/// What all workers of a run share.
struct Workplace {
  Trace& trace;
  /// Takes their temporary files, which a killed worker cannot remove.
  ScratchFolder scratch{};
};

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

/// The coordinator's handle on a worker process. Nothing here blocks but wait_for_any().
class Worker {
 public:
  using Event = std::variant<Body, Loss>;

  /// Throws Error where this build has no such worker.
  Worker(const WorkerSpec& spec, Workplace& workplace, int track);

  void send(Body body) { channel_.send({std::move(body), {}}); }
  /// Silence for longer than this is a Loss.
  void expect_within(std::optional<double> seconds);
  /// After a Loss the worker is of no more use.
  std::optional<Event> next_event();
  /// Lets an idle worker end by itself, so that it releases what it holds.
  void dismiss();
  void kill() const { process_.kill(); }

  /// Returns when one may have an event, and several times a second. Throws Interrupted.
  static void wait_for_any(const std::vector<Worker*>& workers);
  /// Throws Error with the reason where the worker cannot start.
  Hello await_hello();

 private:
  struct Ends;
  Worker(const WorkerSpec& spec, Workplace& workplace, int track, Ends ends);
  void read_output();
  Loss end(bool timed_out);

  Trace& trace_;
  int track_;
  Channel channel_;
  Descriptor output_pipe_;
  std::string output_;
  Subprocess process_;
  Clock::time_point since_;
  std::optional<double> limit_s_;
};

}  // namespace hiptune
