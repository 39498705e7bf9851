#pragma once

#include <stop_token>
#include <variant>

#include "workers/cluster.hpp"
#include "workers/protocol.hpp"

namespace hiptune {

/// What all workers of a session share.
struct WorkerContext {
  Trace& trace;
  Cluster& cluster;
  /// A request on this ends the wait for a worker to start.
  std::stop_token stop = {};
};

/// The coordinator's handle on a worker. Only wait_for_any() and await_hello() block.
class Worker {
 public:
  using Event = std::variant<Body, Loss>;

  /// Throws Error where this build has no such worker.
  Worker(const WorkerSpec& spec, WorkerContext& context, int rank, int track);

  void send(Body body) { link_->send(encode({std::move(body), {}})); }
  /// Silence for longer than this is a Loss.
  void expect_within(std::optional<double> seconds);
  /// After a Loss the worker is of no more use.
  std::optional<Event> next_event();
  void dismiss() { link_->dismiss(); }
  void kill() { link_->kill(); }

  /// Returns when one may have an event, after at most `seconds`, and several times per second.
  static void wait_for_any(const std::vector<Worker*>& workers, double seconds);
  /// Throws Error with the reason where the worker cannot start, or Interrupted.
  Hello await_hello();

 private:
  void start();

  WorkerContext& context_;
  WorkerSpec spec_;
  int rank_;
  int track_;
  std::unique_ptr<Link> link_;
  Clock::time_point since_;
  std::uint64_t traffic_ = 0;
  std::optional<double> limit_s_;
  /// The limit that it missed, while it is being killed for that.
  std::optional<double> missed_s_;
};

}  // namespace hiptune
