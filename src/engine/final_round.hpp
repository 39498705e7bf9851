// The last part of a search, which decides the winner.
#pragma once

#include "engine/scheduler.hpp"

namespace hiptune {

inline constexpr std::size_t kMostFinalists = 8;

/// Checks and times the leaders again, side by side and with the compilers idle. One that fails now
/// is overruled, and the next in line takes its place.
class FinalRoundRunner {
 public:
  /// With `compare`, the vendor's library runs beside the leaders. They take turns for `seconds`.
  FinalRoundRunner(Pipeline& pipeline, TrialRecorder& recorder, Leaders leaders, bool compare,
                   double seconds);

  /// Does what can be done without waiting for a worker, and returns the round once it is over.
  std::optional<FinalRound> step();

 private:
  enum class Stage { choosing, compiling, racing, copying, over };

  // Each of these returns the next stage, or its own while it waits.
  Stage choose();
  Stage collect_code();
  Stage race();
  Stage time_copy();

  /// Submits the request once the device is free, and returns the reply once it is there.
  std::optional<MeasureReply> exchange(const std::function<MeasureRequest()>& make_request);
  Audit audit_for(const Trial& trial) const;
  std::vector<Finalist> standings(std::vector<Finalist> timed) const;

  Pipeline& pipeline_;
  TrialRecorder& recorder_;
  Leaders leaders_;
  double seconds_;
  Stage stage_ = Stage::choosing;
  /// The trials that take part.
  std::vector<std::size_t> chosen_;
  /// Finalists from a journal have no code yet, so they are compiled again.
  std::map<Config, std::size_t> compiling_;
  bool submitted_ = false;
  /// Set if every trial failed on wider data, so that those checks are skipped.
  bool forgives_wider_data_ = false;
  FinalRound round_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace hiptune
