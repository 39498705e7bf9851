// The compile workers of a session.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "hiptune/session.hpp"
#include "workers/timeout.hpp"
#include "workers/worker.hpp"

namespace hiptune {

struct Compiled {
  /// The status is `ok`, `compile_failed` or `timed_out`.
  Status status = Status::ok;
  /// Holds the compiler's first error, or what became of the compiler.
  std::string message;
  CompileResult result;
};

/// Compiles in several processes, since hiprtc holds one lock for the whole compile.
class CompilePool {
 public:
  using Ticket = std::size_t;

  /// Throws Error where the backend's compiler does not start.
  CompilePool(Backend backend, const SessionOptions& options, WorkerContext& context);

  CompilePool(const CompilePool&) = delete;
  CompilePool& operator=(const CompilePool&) = delete;
  ~CompilePool();

  /// Forgets the compile times of an earlier problem, which the time limit follows.
  void reset_timeout() { timeout_ = Timeout::for_compiles(fixed_timeout_s_); }

  /// Returns the compiler, its version and its options.
  const std::string& identity() const { return identity_; }
  std::size_t size() const { return slots_.size(); }
  /// Returns how many more requests would start at once.
  std::size_t vacancies() const;

  /// Only the times of configurations say how long other configurations may take.
  enum class Purpose { configuration, other };
  /// Equal requests share one compile.
  Ticket submit(CompileRequest request, Purpose purpose = Purpose::configuration);
  /// Starts a compile whose ticket the next submit() of the same request gets too.
  Ticket submit_early(const CompileRequest& request, Purpose purpose);
  /// Waits for a compile, and leaves it to be taken. Throws Interrupted on a request to stop.
  const Compiled& await(Ticket ticket);
  /// Takes in what the workers have said.
  void update();
  std::optional<Compiled> take(Ticket ticket);
  /// Forgets all jobs, and kills the workers that are busy with one. Idle workers stay.
  void cancel();

  std::vector<Worker*> workers() const;

 private:
  struct Job {
    Ticket ticket;
    CompileRequest request;
    Purpose purpose;
    int attempts = 0;
    std::string hash = {};
  };
  struct Slot {
    int rank = 0;
    std::optional<int> track;
    std::unique_ptr<Worker> worker;
    std::optional<Job> job;
  };

  void start(Slot& slot);
  void dispatch();
  void finish(const Job& job, Compiled compiled);
  void handle(Slot& slot, Body body);
  void handle(Slot& slot, const Loss& loss);

  WorkerSpec spec_;
  WorkerContext& context_;
  std::optional<double> fixed_timeout_s_;
  Timeout timeout_;
  std::vector<Slot> slots_;
  std::string identity_;
  std::deque<Job> queue_;
  std::map<Ticket, Compiled> done_;
  std::map<std::string, Ticket> early_;
  /// For the hash of each unfinished job, the later tickets for the same request.
  std::map<std::string, std::vector<Ticket>> followers_;
  Ticket next_ticket_ = 0;
};

}  // namespace hiptune
