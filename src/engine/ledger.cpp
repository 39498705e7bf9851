#include "engine/ledger.hpp"

#include <cmath>

namespace hiptune {

void apply(const Measurement& measurement, Trial& trial) {
  trial.status = measurement.status;
  trial.message = measurement.message;
  trial.timing = measurement.timing;
  trial.log = measurement.log;
}

Ledger::Ledger(Results& results, Journal* journal, Observer& observer)
    : results_(results), journal_(journal), observer_(observer) {
  for (std::size_t i = 0; i < results_.trials.size(); ++i) index(i);
  if (!results_.trials.empty()) earlier_s_ = results_.trials.back().at_s.value_or(0);
}

void Ledger::index(std::size_t trial) {
  const Trial& added = results_.trials[trial];
  if (!added.identity.empty()) by_identity_.emplace(added.identity, trial);
  if (added.timing) best_ms_ = std::min(added.timing->time, best_ms_.value_or(added.timing->time));
}

const Trial* Ledger::twin_of(const Trial& trial) const {
  const auto found = by_identity_.find(trial.identity);
  return found == by_identity_.end() ? nullptr : &results_.trials[found->second];
}

void Ledger::add_reference(std::optional<Trial> reference) {
  results_.reference = std::move(reference);
  if (results_.reference) observer_.on_reference(results_);
}

void Ledger::launching(const Trial& trial) {
  if (journal_ != nullptr) journal_->launching(trial.parameters);
}

void Ledger::add(Trial trial) {
  trial.at_s = std::round(1e3 * (earlier_s_ + seconds_since(start_))) / 1e3;
  results_.trials.push_back(std::move(trial));
  index(results_.trials.size() - 1);
  if (journal_ != nullptr) journal_->add(results_.trials.back());
  observer_.on_trial(results_);
}

void Ledger::overrule(std::size_t trial, const Measurement& measurement) {
  const std::string identity = results_.trials[trial].identity;
  best_ms_.reset();
  for (std::size_t i = 0; i < results_.trials.size(); ++i) {
    Trial& other = results_.trials[i];
    if (i == trial || (!identity.empty() && other.identity == identity)) {
      apply(measurement, other);
      if (journal_ != nullptr) journal_->add(other);
    }
    index(i);
  }
  warn(fmt::format("{} passed at first and then failed, so it cannot win: {}",
                   describe(results_.trials[trial].parameters), measurement.message));
}

void Ledger::warn(std::string warning) { results_.warnings.push_back(std::move(warning)); }

}  // namespace hiptune
