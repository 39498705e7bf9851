// The coordinator's side of one device.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "workers/timeout.hpp"
#include "workers/worker.hpp"
#include "workers/worker_data_cache.hpp"

namespace hiptune {

/// Keeps a measuring worker alive from search to search, and knows what to blame when it dies.
class DeviceWorker {
 public:
  DeviceWorker(Backend backend, int rank, WorkerContext& context);
  DeviceWorker(const DeviceWorker&) = delete;
  DeviceWorker& operator=(const DeviceWorker&) = delete;
  /// Lets an idle worker end by itself, so that it releases the device in good order.
  ~DeviceWorker();

  /// Returns the devices that its rank sees. Throws Error with the reason where there are none.
  std::vector<Target> await_devices();
  /// Trials name the device by `label`.
  void take_device(int index, std::string label) {
    index_ = index;
    label_ = std::move(label);
  }
  const std::string& label() const { return label_; }

  /// Begins a search. Without `timeout_s`, the limit for a launch follows the times seen.
  void prepare(EvaluatorSetup setup, std::optional<double> timeout_s, CallBack callback = {});
  /// Empty until the reference has run.
  const std::optional<SetupReply>& prepared() const { return prepared_; }
  /// Says why the baseline was given up as the reference, if it was.
  const std::string& baseline_failure() const { return baseline_failure_; }
  /// Returns whether the reference has brought a worker down on some set of data.
  bool has_dropped_data() const { return !setup_.value().dropped.empty(); }
  bool idle() const { return state_ == State::ready && !request_ && !reply_; }
  /// Call only while idle().
  void submit(MeasureRequest request);

  /// Takes in what the worker has said. Throws Error where the device or the reference is unusable.
  void update();
  std::optional<MeasureReply> take() { return std::exchange(reply_, std::nullopt); }
  /// Ends a search and frees its device memory. A worker that is still busy is killed.
  void release();
  /// Does the same, and returns once the memory is free.
  void release_and_wait();
  /// From the next search on, the worker waits for a lock on this file before it uses the device.
  void share_device(const Path& turn_file) { turn_file_ = turn_file; }
  bool awaits_turn() const { return !turn_file_.empty() && !step_; }

  /// Returns null between searches, when there is nothing to wait for.
  Worker* worker() const { return state_ == State::unprepared ? nullptr : worker_.get(); }

 private:
  enum class State { unprepared, preparing, ready };

  void restart();
  void deliver(const std::vector<Data*>& needed);
  void send_setup();
  void send_request();
  void expect_first_step(double seconds);
  void serve(const HostRequest& host_request);
  void begin_step(const Step& step);
  double limit_for(const Step& step) const;
  void handle(Body body);
  void handle(const Loss& loss);
  void handle_failure(const Failure& failure);
  void blame(Measurement measurement);
  bool excuse_reference(const std::string& cause);
  void fail_setup(const std::string& cause);

  WorkerSpec spec_;
  WorkerContext& context_;
  int rank_;
  int index_ = 0;
  std::string label_;
  std::string turn_file_;
  int track_;
  std::unique_ptr<Worker> worker_;
  WorkerDataCache data_cache_;
  State state_ = State::unprepared;
  bool has_opened_device_ = false;

  std::optional<EvaluatorSetup> setup_;
  CallBack callback_;
  std::optional<SetupReply> prepared_;
  Timeout timeout_ = Timeout::for_launches(std::nullopt);
  /// The reference's limit on further data, on which it may never end.
  Timeout reference_timeout_ = Timeout::for_launches(std::nullopt);
  double setup_limit_s_ = 0;
  int failed_setups_ = 0;
  std::string baseline_failure_;

  std::optional<MeasureRequest> request_;
  int attempts_ = 0;
  std::optional<Step> step_;
  Clock::time_point step_start_;
  /// The candidate that ran last. The reference runs again only on its account.
  std::size_t suspect_ = 0;
  std::optional<MeasureReply> reply_;
};

using DeviceWorkers = std::vector<std::unique_ptr<DeviceWorker>>;

}  // namespace hiptune
