// The one way by which a trial reaches the results and the observers.
#pragma once

#include <map>
#include <optional>

#include "hiptune/options.hpp"
#include "model/measurement.hpp"
#include "support/clock.hpp"

namespace hiptune {

class TrialRecorder {
 public:
  /// Takes over the trials that `results` already has.
  TrialRecorder(Results& results, std::vector<Metric> metrics, Observer& observer);

  const Results& results() const { return results_; }
  const Objective& objective() const { return results_.run.objective; }
  std::optional<double> best_ms() const { return best_ms_; }

  /// Returns the earlier trial that has the same code and launches, or null.
  const Trial* twin_of(const Trial& trial) const;
  /// Returns a copy of a trial, with another time and with the metrics that follow from that.
  Trial retimed(std::size_t trial, const Timing& timing) const;

  void add_reference(std::optional<Trial> reference);
  void launching(const Trial& trial) { observer_.on_launch(trial); }
  void add(Trial trial);
  /// Fails a configuration that passed once. Its twins fail with it.
  void overrule(std::size_t trial, const Measurement& measurement);
  /// Gives a trial and its twins the energy that the final round has measured.
  void set_energy(std::size_t trial, const Energy& energy);
  void mark_audited(std::size_t trial);
  /// Lets the trials that failed only on wider data pass after all. Returns whether there are any.
  bool ignore_wider_data();
  /// `failures` say why the configurations before it could not be the baseline.
  void set_baseline(const std::optional<Assignment>& baseline,
                    const std::vector<std::string>& failures);
  Evidence& evidence() { return results_.run.evidence; }
  /// Gives a warning that stays with the verdicts.
  void warn_of_check(const std::string& warning) {
    warn(warning);
    evidence().warnings.push_back(warning);
  }
  void warn(std::string warning) { results_.warnings.push_back(std::move(warning)); }

 private:
  void index(std::size_t trial);

  Results& results_;
  std::vector<Metric> metrics_;
  Observer& observer_;
  std::map<std::string, std::size_t> by_identity_;
  std::optional<double> best_ms_;
  Clock::time_point start_ = Clock::now();
  /// The run that is resumed had searched for this long.
  double earlier_s_ = 0;
};

void apply(const Measurement& measurement, Trial& trial);
std::string wider_data_warning(const Trial& example);
/// Returns the trial as it would be if a failure on wider data did not count.
Trial without_wider_data(Trial trial);

}  // namespace hiptune
