#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/options.hpp"
#include "engine/supplies.hpp"
#include "engine/timeout.hpp"
#include "engine/worker.hpp"

namespace hiptune {

/// The coordinator's side of one device: keeps a measuring worker alive, and knows whom to blame
/// when it dies.
class Meter {
 public:
  Meter(Backend backend, int rank, std::optional<double> timeout_s, Workplace& workplace);

  /// Those that its rank sees. Throws Error with the reason where there are none.
  std::vector<Target> await_devices();
  /// `label` is how trials name the device.
  void take_device(int index, std::string label) {
    index_ = index;
    label_ = std::move(label);
  }
  const std::string& label() const { return label_; }

  void prepare(BenchSetup setup);
  /// Empty until the reference has run.
  const std::optional<Prepared>& prepared() const { return prepared_; }
  bool idle() const { return ready_ && !request_ && !verdicts_; }
  /// Only while idle().
  void submit(Measure request);

  /// Takes in what the worker has said. Throws Error where the device or the reference is of no
  /// use.
  void update();
  std::optional<Measured> take() { return std::exchange(verdicts_, std::nullopt); }
  void dismiss();

  Worker* worker() const { return worker_.get(); }

 private:
  void restart();
  void supply(const std::vector<Data*>& needed);
  void send_setup();
  void send_request();
  void begin_step(const Step& step);
  void handle(Body body);
  void handle(const Loss& loss);
  void handle_failure(const Failure& failure);
  void blame(Measurement measurement);
  void fail_setup(const std::string& cause);

  WorkerSpec spec_;
  Workplace& workplace_;
  int rank_;
  int index_ = 0;
  std::string label_;
  int track_;
  std::unique_ptr<Worker> worker_;
  Supplies supplies_;
  Timeout timeout_;
  double setup_limit_s_;

  std::optional<BenchSetup> setup_;
  std::optional<Prepared> prepared_;
  bool ready_ = false;
  int failed_setups_ = 0;

  std::optional<Measure> request_;
  int attempts_ = 0;
  std::optional<Step> step_;
  Clock::time_point step_start_;
  std::optional<Measured> verdicts_;
};

using Meters = std::vector<std::unique_ptr<Meter>>;

}  // namespace hiptune
