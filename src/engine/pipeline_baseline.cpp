// The part of Pipeline that finds the configuration which stands in for a reference.
#include <algorithm>

#include "engine/external_launch.hpp"
#include "engine/limits.hpp"
#include "engine/pipeline.hpp"

namespace hiptune {

/// Begins to compile the first of the baselines, or returns why it cannot be the baseline.
std::optional<std::string> Pipeline::start_baseline() {
  try {
    baseline_workloads_ = judge_->workloads(baselines_.front());
  } catch (const ExpressionError& error) {
    if (judge_->fails_for_all(error)) throw;
    return error.what();
  }
  if (auto reason = over_limits({{}, baseline_workloads_}, setup_.target)) return reason;
  baseline_ticket_ =
      pool_.submit(judge_->compile_request(baselines_.front(), baseline_workloads_, style_),
                   CompilePool::Purpose::other);
  return std::nullopt;
}

/// Returns why it cannot be the baseline, if it cannot.
std::optional<std::string> Pipeline::adopt_baseline(Compiled compiled) {
  if (!compiled.result.program) return compiled.message;
  Candidate candidate{std::move(*compiled.result.program), baseline_workloads_};
  complete_external_launch(candidate);
  if (auto reason = over_limits(candidate, setup_.target)) return reason;
  included_files_.merge(compiled.result.included_files.value_or(FileHashes()));
  setup_.reference = std::move(candidate.program);
  for (std::size_t i = 0; i < setup_.cases.size(); ++i)
    setup_.cases[i].reference = candidate.workloads[i].value_or(Workload{});
  return std::nullopt;
}

void Pipeline::give_up_baseline(const std::string& reason) {
  baseline_failures_.push_back(fmt::format("{}: {}", describe(baselines_.front()), reason));
  baselines_.pop_front();
}

void Pipeline::take_next_baseline() {
  while (!baselines_.empty()) {
    const std::optional<std::string> reason = start_baseline();
    if (!reason) return;
    give_up_baseline(*reason);
  }
  if (setup_.is_of_vote())
    throw NoBaseline("no configuration can run. For example, " + baseline_failures_.at(0));
}

void Pipeline::advance_baseline() {
  std::optional<Compiled> compiled =
      baseline_ticket_ ? pool_.take(*baseline_ticket_) : std::nullopt;
  if (!compiled) return;
  baseline_ticket_.reset();
  if (const std::optional<std::string> reason = adopt_baseline(std::move(*compiled))) {
    give_up_baseline(*reason);
    take_next_baseline();
  }
}

/// Only a vote replaces a baseline that faults. Elsewhere the fault may lie with the arguments, and
/// a configuration that then runs may well be one that skips its work.
void Pipeline::replace_failed_baseline() {
  // Each fault costs a new worker.
  constexpr int kMostFaults = 6;
  const auto failed = std::ranges::find_if(
      devices_, [](const DeviceWorker* device) { return !device->baseline_failure().empty(); });
  if (failed == devices_.end() || is_setting_up_) return;
  give_up_baseline((*failed)->baseline_failure());
  if (++faulty_baselines_ == kMostFaults) baselines_.clear();
  for (DeviceWorker* device : devices_) device->release();
  is_setting_up_ = true;
  take_next_baseline();
}

std::optional<Assignment> Pipeline::baseline() const {
  if (baselines_.empty() || instance_.problem().is_verified()) return std::nullopt;
  return baselines_.front();
}

}  // namespace hiptune
