#pragma once

#include <map>
#include <optional>

#include "engine/journal.hpp"
#include "measure/measurement.hpp"
#include "results/observer.hpp"

namespace hiptune {

/// The one way by which a trial reaches the results, the journal and the table.
class Ledger {
 public:
  /// Takes over the trials that `results` already has. There may be no journal.
  Ledger(Results& results, Journal* journal, Observer& observer);

  const Results& results() const { return results_; }
  Observer& observer() const { return observer_; }
  std::optional<double> best_ms() const { return best_ms_; }

  /// The earlier trial with the same code and launches.
  const Trial* twin_of(const Trial& trial) const;
  void add_reference(std::optional<Trial> reference);
  void launching(const Trial& trial);
  void add(Trial trial);
  /// For a configuration that passed once and failed later. Its twins fall with it.
  void overrule(std::size_t trial, const Measurement& measurement);
  void warn(std::string warning);

 private:
  void index(std::size_t trial);

  Results& results_;
  Journal* journal_;
  Observer& observer_;
  std::map<std::string, std::size_t> by_identity_;
  std::optional<double> best_ms_;
  Clock::time_point start_ = Clock::now();
  /// How long the run that is resumed had searched.
  double earlier_s_ = 0;
};

void apply(const Measurement& measurement, Trial& trial);

}  // namespace hiptune
