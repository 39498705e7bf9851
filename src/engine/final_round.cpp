#include "engine/final_round.hpp"

#include <algorithm>
#include <cmath>

#include "measure/statistics.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kFewestFinalists = 3;
/// A leader takes part where its cost is at most this many times the best.
constexpr double kContender = 1.1;

std::vector<std::size_t> contenders(const Results& results) {
  const auto cost = [&](std::size_t index) {
    return *results.run.objective.cost(results.trials[index]);
  };
  std::vector<std::size_t> chosen;
  for (const std::size_t index : results.ranking()) {
    if (chosen.size() == kMostFinalists ||
        (chosen.size() >= kFewestFinalists && cost(index) > kContender * cost(chosen[0])))
      break;
    const auto is_twin = [&](std::size_t other) {
      return results.trials[other].identity == results.trials[index].identity;
    };
    if (std::ranges::none_of(chosen, is_twin)) chosen.push_back(index);
  }
  return chosen;
}

/// Returns the size of a copy that moves as many bytes as a memory-bound kernel does, or else zero.
std::uint64_t copy_bytes_for(const RunInfo& run) {
  constexpr double kLargest = 1 << 30;
  constexpr std::uint64_t kAlignment = 256;
  if (!run.target.is_gpu() || !run.throughput || run.throughput->unit != "GB/s") return 0;
  return static_cast<std::uint64_t>(std::min(run.throughput->amount / 2, kLargest)) / kAlignment *
         kAlignment;
}

Candidate vendor_candidate(const Instance& instance) {
  const std::string& routine = instance.problem().blas->kernel;
  Candidate candidate{.program = {.kernels = {{.name = routine, .symbol = routine}},
                                  .blas = instance.precision().type},
                      .workloads = {instance.blas_workload()}};
  candidate.workloads.resize(instance.test_cases().size());
  return candidate;
}

/// Two trials are level where their times are, and their costs differ by no more than their times.
bool is_level(const Trial& a, const Trial& b, const Objective& objective) {
  constexpr double kRounding = 1e-9;
  const auto gap = [](double x, double y) { return std::abs(std::log(x / y)); };
  return is_tie(*a.timing, *b.timing) &&
         gap(objective.cost(a).value_or(HUGE_VAL), objective.cost(b).value_or(HUGE_VAL)) <=
             gap(a.timing->time, b.timing->time) + kRounding;
}

}  // namespace

FinalRoundRunner::FinalRoundRunner(Pipeline& pipeline, TrialRecorder& recorder, Leaders leaders,
                                   bool compare, double seconds)
    : pipeline_(pipeline), recorder_(recorder), leaders_(std::move(leaders)), seconds_(seconds) {
  pipeline_.clear();
  if (!compare) return;
  const Capabilities& backend = pipeline_.instance().target().capabilities();
  const std::optional<LaunchRule>& routine = pipeline_.instance().problem().blas;
  if (backend.blas_library.empty()) {
    recorder_.warn("there is nothing to compare with: the cpu backend has no vendor's library");
  } else if (!routine) {
    recorder_.warn("there is nothing to compare with: the vendor's library has no such routine");
  } else {
    round_.vendor = Trial{};
    round_.vendor_name = routine->kernel == "spmv" ? backend.sparse_library : backend.blas_library;
  }
}

std::optional<FinalRound> FinalRoundRunner::step() {
  // In the order of Stage.
  constexpr std::array kStages{&FinalRoundRunner::choose, &FinalRoundRunner::collect_code,
                               &FinalRoundRunner::race, &FinalRoundRunner::time_copy};
  while (stage_ != Stage::over) {
    const Stage next = (this->*kStages.at(static_cast<std::size_t>(stage_)))();
    if (std::exchange(stage_, next) == next) return std::nullopt;
  }
  if (round_.finalists.empty()) return FinalRound{};
  round_.seconds = seconds_since(start_);
  return std::move(round_);
}

FinalRoundRunner::Stage FinalRoundRunner::choose() {
  if (!recorder_.best_ms() && recorder_.ignore_wider_data()) forgives_wider_data_ = true;
  chosen_ = contenders(recorder_.results());
  for (const std::size_t index : chosen_) {
    if (leaders_.contains(index)) continue;
    const Config config =
        pipeline_.instance().space().find(recorder_.results().trials[index].parameters).value();
    compiling_[config] = index;
    pipeline_.begin(config);
  }
  return chosen_.empty() ? Stage::over : Stage::compiling;
}

FinalRoundRunner::Stage FinalRoundRunner::collect_code() {
  while (std::optional<PendingTrial> entry = pipeline_.take()) {
    const std::size_t index = compiling_.at(entry->config);
    const Trial& trial = entry->trial;
    if (trial.status == Status::ok) {
      leaders_[index] = std::move(entry->candidate);
    } else {
      recorder_.overrule(index,
                         {.status = trial.status, .message = trial.message, .log = trial.log});
    }
  }
  if (pipeline_.in_progress() > 0) return Stage::compiling;
  const auto has_code = [&](std::size_t index) { return leaders_.contains(index); };
  return std::ranges::all_of(chosen_, has_code) ? Stage::racing : Stage::choosing;
}

std::optional<MeasureReply> FinalRoundRunner::exchange(
    const std::function<MeasureRequest()>& make_request) {
  DeviceWorker& device = *pipeline_.devices()[0];
  if (!submitted_ && device.idle()) {
    device.submit(make_request());
    submitted_ = true;
  }
  std::optional<MeasureReply> reply = device.take();
  if (reply) submitted_ = false;
  return reply;
}

Audit FinalRoundRunner::audit_for(const Trial& trial) const {
  if (forgives_wider_data_) return Audit::without_wider_data;
  return trial.audited ? Audit::none : Audit::whole;
}

FinalRoundRunner::Stage FinalRoundRunner::race() {
  const bool with_vendor = round_.vendor && round_.vendor->status == Status::ok;
  const std::optional<MeasureReply> reply = exchange([&] {
    MeasureRequest request{.kind = MeasureRequest::Kind::race, .race_seconds = seconds_};
    for (const std::size_t index : chosen_) {
      request.candidates.push_back(leaders_.at(index));
      request.audits.push_back(audit_for(recorder_.results().trials[index]));
    }
    if (with_vendor) {
      request.candidates.push_back(vendor_candidate(pipeline_.instance()));
      request.audits.push_back(Audit::none);
    }
    return request;
  });
  if (!reply) return Stage::racing;
  const std::vector<std::optional<Measurement>>& verdicts = reply->measurements;
  if (with_vendor && verdicts.back()) apply(*verdicts.back(), *round_.vendor);
  std::vector<Finalist> timed;
  for (std::size_t i = 0; i < chosen_.size(); ++i) {
    if (!verdicts[i]) continue;
    if (verdicts[i]->status != Status::ok) recorder_.overrule(chosen_[i], *verdicts[i]);
    if (verdicts[i]->audited) recorder_.mark_audited(chosen_[i]);
    const std::optional<Timing>& timing = verdicts[i]->timing;
    if (timing) timed.push_back({.trial = chosen_[i], .timing = *timing});
    if (timing && timing->energy) recorder_.set_energy(chosen_[i], *timing->energy);
  }
  if (timed.size() < chosen_.size()) return Stage::choosing;
  round_.finalists = standings(std::move(timed));
  const auto winner = std::ranges::find(chosen_, round_.finalists[0].trial);
  round_.verification = verdicts[winner - chosen_.begin()]->verification;
  return copy_bytes_for(recorder_.results().run) > 0 ? Stage::copying : Stage::over;
}

/// The copy is a request of its own, so that its failure is no finalist's fault.
FinalRoundRunner::Stage FinalRoundRunner::time_copy() {
  const std::optional<MeasureReply> reply = exchange([&] {
    return MeasureRequest{.kind = MeasureRequest::Kind::copy,
                          .copy_bytes = copy_bytes_for(recorder_.results().run)};
  });
  if (!reply) return Stage::copying;
  round_.copy_rate = reply->copy_rate;
  if (!reply->copy_rate)
    recorder_.warn("the copy that measures the device's bandwidth failed: " + reply->copy_failure);
  return Stage::over;
}

/// Sorts the finalists, marks the ties, and puts each one's twins after it.
std::vector<Finalist> FinalRoundRunner::standings(std::vector<Finalist> timed) const {
  const std::vector<Trial>& trials = recorder_.results().trials;
  const Objective& objective = recorder_.objective();
  const auto as_timed = [&](const Finalist& finalist) {
    return recorder_.retimed(finalist.trial, finalist.timing);
  };
  std::ranges::stable_sort(timed, [&](const Finalist& a, const Finalist& b) {
    return objective.prefers(as_timed(a), as_timed(b));
  });
  const Trial winner = as_timed(timed[0]);
  std::vector<Finalist> all;
  for (const Finalist& finalist : timed) {
    const bool tied = !all.empty() && is_level(as_timed(finalist), winner, objective);
    all.push_back({.trial = finalist.trial, .timing = finalist.timing, .tied = tied});
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (i == finalist.trial || !trials[i].timing ||
          trials[i].identity != trials[finalist.trial].identity)
        continue;
      Finalist& twin = all.emplace_back(Finalist{.trial = i, .timing = finalist.timing});
      twin.tied = is_level(as_timed(twin), winner, objective);
    }
  }
  return all;
}

}  // namespace hiptune
