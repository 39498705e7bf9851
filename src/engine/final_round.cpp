#include "engine/final_round.hpp"

#include <algorithm>

#include "measure/statistics.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kFewestFinalists = 3;
constexpr double kContender = 1.1;

std::vector<std::size_t> contenders(const Results& results) {
  std::vector<std::size_t> chosen;
  for (const std::size_t index : results.ranking()) {
    const Trial& trial = results.trials[index];
    if (chosen.size() == kMostFinalists ||
        (chosen.size() >= kFewestFinalists &&
         trial.timing->time > kContender * results.trials[chosen[0]].timing->time)) {
      break;
    }
    if (std::none_of(chosen.begin(), chosen.end(), [&](std::size_t other) {
          return results.trials[other].identity == trial.identity;
        })) {
      chosen.push_back(index);
    }
  }
  return chosen;
}

/// Those that came from a journal have no code yet. Returns whether all have it now.
bool compile_missing(const std::vector<std::size_t>& chosen, Pipeline& pipeline, Ledger& ledger,
                     Leaders& leaders) {
  std::map<Config, std::size_t> missing;
  for (const std::size_t index : chosen) {
    if (leaders.contains(index)) continue;
    const Assignment& parameters = ledger.results().trials[index].parameters;
    const Config config = pipeline.instance().space().find(parameters).value();
    missing[config] = index;
    pipeline.begin(config);
  }
  bool all = true;
  while (pipeline.in_progress() > 0) {
    std::optional<Entry> entry = pipeline.take();
    if (!entry) {
      pipeline.advance();
    } else if (const Trial& trial = entry->trial; trial.status == Status::ok) {
      leaders[missing.at(entry->config)] = std::move(entry->candidate);
    } else {
      ledger.overrule(missing.at(entry->config), {trial.status, trial.message, {}, trial.log});
      all = false;
    }
  }
  return all;
}

/// Of a copy that moves as many bytes as a memory-bound kernel does, or else zero.
std::uint64_t copy_bytes_for(const RunInfo& run) {
  constexpr double kLargest = 1 << 30;
  constexpr std::uint64_t kAlignment = 256;
  if (run.target.backend == Backend::cpu || !run.throughput || run.throughput->unit != "GB/s")
    return 0;
  return static_cast<std::uint64_t>(std::min(run.throughput->amount / 2, kLargest)) / kAlignment *
         kAlignment;
}

Candidate vendor_candidate(const Instance& instance) {
  const std::string& routine = instance.problem().blas->kernel;
  Candidate candidate{{{}, {{routine, routine, {}}}, instance.precision().type},
                      {instance.blas_workload()}};
  candidate.workloads.resize(instance.test_cases().size());
  return candidate;
}

Measured race(Measure request, Pipeline& pipeline) {
  Meter& meter = *pipeline.meters()[0];
  while (!meter.idle()) pipeline.advance();
  meter.submit(std::move(request));
  std::optional<Measured> verdicts;
  while (!(verdicts = meter.take())) pipeline.advance();
  return std::move(*verdicts);
}

/// Sorts the finalists, marks the ties, and puts each one's twins after it.
std::vector<Finalist> standings(std::vector<Finalist> timed, const Results& results) {
  std::stable_sort(timed.begin(), timed.end(), [](const Finalist& a, const Finalist& b) {
    return a.timing.time < b.timing.time;
  });
  std::vector<Finalist> all;
  for (const Finalist& finalist : timed) {
    const bool level = is_tie(finalist.timing, timed[0].timing);
    all.push_back({finalist.trial, finalist.timing, level && !all.empty()});
    for (std::size_t i = 0; i < results.trials.size(); ++i) {
      if (i != finalist.trial && results.trials[i].timing &&
          results.trials[i].identity == results.trials[finalist.trial].identity) {
        all.push_back({i, finalist.timing, level});
      }
    }
  }
  return all;
}

}  // namespace

FinalRound run_final_round(Pipeline& pipeline, Ledger& ledger, Leaders leaders, bool compare) {
  const Clock::time_point start = Clock::now();
  pipeline.clear();
  FinalRound round;
  if (compare && pipeline.instance().target().backend == Backend::cpu) {
    ledger.warn("there is nothing to compare with: the cpu backend has no vendor's library");
  } else if (compare && !pipeline.instance().problem().blas) {
    ledger.warn("there is nothing to compare with: the vendor's library has no such routine");
  } else if (compare) {
    round.vendor.emplace();
    round.vendor_name =
        std::string(pipeline.instance().target().backend == Backend::amd ? "roc" : "cu") +
        (pipeline.instance().problem().blas->kernel == "spmv" ? "SPARSE" : "BLAS");
  }
  for (;;) {
    const std::vector<std::size_t> chosen = contenders(ledger.results());
    if (chosen.empty()) return {};
    if (!compile_missing(chosen, pipeline, ledger, leaders)) continue;
    Measure request{{}, true, std::nullopt, copy_bytes_for(ledger.results().run)};
    for (const std::size_t index : chosen) request.candidates.push_back(leaders.at(index));
    const bool with_vendor = round.vendor && round.vendor->status == Status::ok;
    if (with_vendor) request.candidates.push_back(vendor_candidate(pipeline.instance()));
    const auto [verdicts, copy_rate] = race(std::move(request), pipeline);
    if (with_vendor && verdicts.back()) apply(*verdicts.back(), *round.vendor);
    std::vector<Finalist> timed;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (!verdicts[i]) continue;
      if (verdicts[i]->timing) {
        timed.push_back({chosen[i], *verdicts[i]->timing, false});
      } else {
        ledger.overrule(chosen[i], *verdicts[i]);
      }
    }
    if (timed.size() < chosen.size()) continue;
    round.finalists = standings(std::move(timed), ledger.results());
    round.copy_rate = copy_rate;
    round.seconds = seconds_since(start);
    return round;
  }
}

}  // namespace hiptune
