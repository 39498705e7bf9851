#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "problem/instance.hpp"
#include "results/timing_method.hpp"
#include "results/trial.hpp"
#include "support/trace.hpp"

namespace hiptune {

enum class StopReason { exhausted, budget, time_limit, converged, interrupted, failed };
template <>
inline constexpr std::array<std::string_view, 6> kNames<StopReason>{
    "exhausted", "budget", "time_limit", "converged", "interrupted", "failed"};

enum class RunKind { tune, check, replay };
template <>
inline constexpr std::array<std::string_view, 3> kNames<RunKind>{"tune", "check", "replay"};

/// What is known of a run before its first trial.
struct RunInfo {
  RunKind kind = RunKind::tune;
  std::string name;
  std::string kernel;
  Precision precision;
  Target target;
  Assignment sizes;
  Assignment scalars;
  std::vector<Parameter> parameters;
  std::vector<std::string> constraints;
  /// Further conditions, for the parameters whose values depend on the sizes or the device.
  std::vector<std::string> offers;
  /// What sets it apart from the other series of a sweep, as in "BLOCKED=1".
  std::string variant;
  std::optional<Throughput> throughput;
  double space_size = 0;
  std::string compiler;
  std::string source_hash;
  bool verified = false;
  bool sanitized = false;
  /// Empty where nothing is timed.
  std::optional<TimingMethod> method;
  std::string strategy;
  std::uint64_t seed = 0;
  /// The most trials that the run can have.
  double planned = 0;
  std::optional<double> time_limit_s;
};

/// A leader of the search, as the final round timed it.
struct Finalist {
  std::size_t trial = 0;
  Timing timing;
  /// Whether it cannot be told from the winner.
  bool tied = false;
};

struct FinalRound {
  /// Fastest first. Empty where the run ended before its final round.
  std::vector<Finalist> finalists;
  /// The vendor's library, timed beside them.
  std::optional<Trial> vendor;
  std::string vendor_name;
  /// For a memory-bound kernel, the GB/s of a copy that moves as many bytes.
  std::optional<double> copy_rate;
  double seconds = 0;
};

struct Results {
  RunInfo run;
  std::optional<Trial> reference;
  std::vector<Trial> trials;
  FinalRound final_round;
  StopReason stop_reason = StopReason::exhausted;
  /// Why the run failed, if it did.
  std::string failure;
  std::vector<std::string> warnings;
  /// The problem's own lines for the summary.
  std::vector<std::string> remarks;
  double wall_s = 0;
  SecondsByActivity seconds{};
  /// When the file was written, in results that were read from one.
  std::string date;
  /// Where all this was written, if it was.
  std::optional<Path> file;

  /// The timed and right trials, fastest first.
  std::vector<std::size_t> ranking() const;
  /// The final round's winner or, without one, the search's.
  std::optional<Finalist> best() const;
  /// The ranking, with the winner moved to the front.
  std::vector<std::size_t> winner_first() const;
  /// As the library's users see them.
  Tuned as_tuned() const;
};

}  // namespace hiptune
