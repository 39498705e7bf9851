#pragma once

#include <variant>

#include "engine/cluster.hpp"
#include "engine/protocol.hpp"

namespace hiptune {

/// What all workers of a run share.
struct Workplace {
  /// Without a job's cluster, it is this machine.
  Workplace(Trace& shared_trace, Cluster* job)
      : trace(shared_trace), cluster(job != nullptr ? *job : alone.emplace()) {}

  Trace& trace;
  std::optional<Cluster> alone;
  Cluster& cluster;
};

/// The coordinator's handle on a worker. Only wait_for_any() and await_hello() block.
class Worker {
 public:
  using Event = std::variant<Body, Loss>;

  /// Throws Error where this build has no such worker.
  Worker(const WorkerSpec& spec, Workplace& workplace, int rank, int track);

  void send(Body body) { link_->send(encode({std::move(body), {}})); }
  /// Silence for longer than this is a Loss.
  void expect_within(std::optional<double> seconds);
  /// After a Loss the worker is of no more use.
  std::optional<Event> next_event();
  void dismiss() { link_->dismiss(); }
  void kill() { link_->kill(); }

  /// Returns when one may have an event, and several times a second. Throws Interrupted.
  static void wait_for_any(const std::vector<Worker*>& workers);
  /// Throws Error with the reason where the worker cannot start.
  Hello await_hello();

 private:
  Trace& trace_;
  int track_;
  std::unique_ptr<Link> link_;
  Clock::time_point since_;
  std::optional<double> limit_s_;
  /// The limit for which it is being killed.
  std::optional<double> missed_s_;
};

}  // namespace hiptune
