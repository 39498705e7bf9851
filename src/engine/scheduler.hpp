#pragma once

#include <map>

#include "engine/ledger.hpp"
#include "engine/pipeline.hpp"
#include "search/strategy.hpp"

namespace hiptune {

/// Compiled candidates, by the number of their trial.
using Leaders = std::map<std::size_t, Candidate>;

/// Runs the search: keeps the compilers fed from the strategy, and the device from the compilers.
class Scheduler {
 public:
  Scheduler(Pipeline& pipeline, Ledger& ledger, Strategy& strategy, const SearchPlan& plan);

  /// `start` is when the time limit began to count. Throws Interrupted.
  StopReason run(Clock::time_point start);
  /// The fastest few, so that the final round need not compile them again.
  Leaders take_leaders() { return std::move(leaders_); }

 private:
  /// A device, and what it is measuring.
  struct Station {
    Meter* meter;
    std::optional<Entry> entry;
    /// Empty once the journal knows that the measurement is overdue.
    std::optional<Clock::time_point> since;
  };

  struct Baseline {
    std::size_t trial;
    Candidate candidate;
    const Station* station;
    Clock::time_point timed_at;
    bool on_device = false;
  };

  std::size_t measuring() const;
  std::size_t in_flight() const { return pipeline_.in_progress() + measuring(); }
  std::optional<StopReason> early_stop(Clock::time_point start) const;
  bool feed_compilers();
  void feed_devices();
  void feed(Station& station);
  void take_verdict(Station& station);
  double overdue_after() const;
  void note_if_overdue(Station& station);
  void judge_baseline(const Measurement& measurement);
  void record(Entry entry, const Station* station = nullptr);

  Pipeline& pipeline_;
  Ledger& ledger_;
  Strategy& strategy_;
  SearchPlan plan_;
  std::size_t backlog_;
  bool exhausted_ = false;
  bool announced_ = false;
  std::vector<Station> stations_;
  double longest_measurement_s_ = 0;
  Leaders leaders_;
  std::optional<Baseline> baseline_;
  bool watches_drift_;
};

}  // namespace hiptune
