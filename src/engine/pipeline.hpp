// The steps that take a configuration to the workers of one run.
#pragma once

#include "engine/code_history.hpp"
#include "engine/compiler_choice.hpp"
#include "engine/session_state.hpp"
#include "problem/instance.hpp"

namespace hiptune {

/// A configuration on its way to a verdict. It has one as soon as its status is not `ok`.
struct PendingTrial {
  Config config;
  Trial trial;
  Candidate candidate;
};

/// Returns the first kernel that the workload really launches, or nothing where it has none.
std::string first_kernel_of(const Workload& workload);

/// What the devices do with a configuration. Only `tune` times it.
enum class Task { tune, check, sanitize };

/// None of a vote's baselines can run.
class NoBaseline : public Error {
 public:
  using Error::Error;
};

class Pipeline {
 public:
  /// Without devices, configurations are only compiled.
  Pipeline(const Instance& instance, SessionState& session, std::vector<DeviceWorker*> devices,
           const std::stop_token& stop);

  const Instance& instance() const { return instance_; }
  CompilePool& pool() const { return pool_; }
  /// The first one times the reference and the finalists.
  const std::vector<DeviceWorker*>& devices() const { return devices_; }
  Trace& trace() const { return trace_; }

  /// Every file that went into a compile so far is here, but for the sources and the compiler's
  /// own.
  const FileHashes& included_files() const { return included_files_; }

  /// Starts to compile what the device needs, which it is handed once that is there, and waits
  /// until it is known which compiler takes the source.
  /// The data and the right results are those of `judge`, which is mostly the instance itself.
  CompilerChoice prepare(const Instance& judge, const Options& options, Task task);
  std::uint64_t data_seed() const { return setup_.data_seed; }
  /// Returns whether the compiler has proved to work, and the reference has run.
  bool prepared() const;
  /// Returns the configuration whose results stand in for those of a missing reference.
  std::optional<Assignment> baseline() const;
  /// Says of each configuration before that one why it could not be the baseline.
  const std::vector<std::string>& baseline_failures() const { return baseline_failures_; }
  /// Returns the row of the reference, once prepared().
  std::optional<Trial> reference() const;

  /// Call only once prepared().
  CodeHistory::Audited hashes_of_audit(Candidate candidate) const;

  /// Prunes the configuration, or starts to compile it.
  void begin(Config config);
  /// Counts those that have been begun and not taken.
  std::size_t in_progress() const { return compiling_.size() + compiled_.size(); }
  std::optional<PendingTrial> take();
  /// Forgets all that are in progress, and leaves the cores idle.
  void clear();

  /// Does the same, and hands the devices back to the session.
  void release();

  /// Waits at most this long for the workers, and takes in what they said.
  void advance(double seconds);

 private:
  CompileRequest request_for(const Assignment& parameters, const Workloads& workloads,
                             const CodeStyle& style) const;
  std::vector<RequestMaker> sample_requests() const;
  void require_launchable_reference() const;
  std::optional<std::string> start_baseline();
  std::optional<std::string> adopt_baseline(Compiled compiled);
  void give_up_baseline(const std::string& reason);
  void take_next_baseline();
  void advance_baseline();
  void replace_failed_baseline();
  void prepare_devices();
  void advance_setup();
  void take_compiled();
  void finish(PendingTrial entry, Compiled compiled);

  const Instance& instance_;
  /// The session's pool compiles the utility kernels, and all else unless there are forked workers.
  CompilePool& session_pool_;
  std::unique_ptr<ForkedCompilers> forked_;
  CompilePool& pool_;
  std::vector<DeviceWorker*> devices_;
  Trace& trace_;
  EvaluatorSetup setup_;
  std::string hash_of_other_sizes_;
  Task task_ = Task::tune;
  const Instance* judge_ = nullptr;
  /// The first is in use, and the others are in reserve.
  std::deque<Assignment> baselines_;
  std::vector<std::string> baseline_failures_;
  int faulty_baselines_ = 0;
  Workloads baseline_workloads_;
  CodeStyle style_;
  FileHashes included_files_;
  std::optional<double> launch_timeout_s_;
  std::optional<CompilePool::Ticket> utilities_ticket_;
  std::optional<CompilePool::Ticket> reference_ticket_;
  std::optional<CompilePool::Ticket> baseline_ticket_;
  /// Set until the devices have been given the setup.
  bool is_setting_up_ = false;
  std::string note_on_reference_;
  std::optional<Trial> reference_;
  std::map<CompilePool::Ticket, PendingTrial> compiling_;
  std::deque<PendingTrial> compiled_;
};

}  // namespace hiptune
