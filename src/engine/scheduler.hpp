// Keeps the compilers fed from the strategy, and the devices from the compilers.
#pragma once

#include <map>

#include "engine/code_history.hpp"
#include "engine/pipeline.hpp"
#include "engine/trial_recorder.hpp"
#include "strategies/strategy.hpp"

namespace hiptune {

/// Holds compiled candidates by the index of their trial.
using Leaders = std::map<std::size_t, Candidate>;

class Scheduler {
 public:
  struct Progress {
    /// Set once the search is over.
    std::optional<StopReason> stop_reason;
    /// Set if another step may have work even before a worker has answered.
    bool has_more_at_once = false;
  };

  /// The time limit counts from `start`. `history` may be null.
  Scheduler(Pipeline& pipeline, TrialRecorder& recorder, Strategy& strategy, const SearchPlan& plan,
            std::shared_ptr<CodeHistory> history, Clock::time_point start);

  /// Does what can be done without waiting for a worker.
  Progress step();
  /// Returns the code of the best few, so that the final round need not compile them again.
  Leaders take_leaders() { return std::move(leaders_); }

 private:
  /// A device, and what it is measuring.
  struct DeviceSlot {
    DeviceWorker* device;
    std::optional<PendingTrial> entry;
    /// When the measurement began. Cleared once the journal has noted it as overdue.
    std::optional<Clock::time_point> since;
  };

  /// The first kernel that was timed is timed again and again, to show drift.
  struct DriftProbe {
    std::size_t trial;
    Candidate candidate;
    const DeviceSlot* slot;
    Clock::time_point timed_at;
    bool on_device = false;
  };

  void take_setup();
  void tell_strategy(const Config& config, const Trial& trial);
  std::size_t measuring() const;
  std::size_t in_flight() const { return pipeline_.in_progress() + measuring(); }
  std::optional<StopReason> early_stop() const;
  bool feed_compilers();
  void feed_devices();
  void feed(DeviceSlot& slot);
  MeasureRequest request_for(const PendingTrial& entry) const;
  void take_verdict(DeviceSlot& slot);
  double overdue_after() const;
  void note_if_overdue(DeviceSlot& slot);
  void check_drift(const Measurement& measurement);
  void record(PendingTrial entry, const DeviceSlot* slot = nullptr);

  Pipeline& pipeline_;
  TrialRecorder& recorder_;
  Strategy& strategy_;
  SearchPlan plan_;
  std::shared_ptr<CodeHistory> history_;
  Clock::time_point start_;
  std::size_t backlog_;
  bool exhausted_ = false;
  bool announced_ = false;
  std::vector<DeviceSlot> slots_;
  double longest_measurement_s_ = 0;
  Leaders leaders_;
  std::optional<DriftProbe> probe_;
  bool watches_drift_;
};

}  // namespace hiptune
