// All that a search found, and the files that store it.
#pragma once

#include <filesystem>

#include "hiptune/element_type.hpp"
#include "hiptune/evidence.hpp"
#include "hiptune/host.hpp"
#include "hiptune/target.hpp"
#include "hiptune/timing_method.hpp"
#include "hiptune/trial.hpp"
#include "hiptune/verification.hpp"

namespace HIPTUNE_EXPORT hiptune {

enum class StopReason { exhausted, budget, time_limit, converged, interrupted, failed };
template <>
inline constexpr std::array<std::string_view, 6> kNames<StopReason>{
    "exhausted", "budget", "time_limit", "converged", "interrupted", "failed"};

enum class RunKind { tune, check, replay };
template <>
inline constexpr std::array<std::string_view, 3> kNames<RunKind>{"tune", "check", "replay"};

/// `runtime` is hiprtc or NVRTC, and `offline` is hipcc or nvcc. `automatic` takes the first
/// wherever that compiles the source.
enum class CompilerKind { automatic, runtime, offline };
template <>
inline constexpr std::array<std::string_view, 3> kNames<CompilerKind>{"auto", "runtime", "offline"};

/// The tuner's own time is accounted for under these headings.
enum class Activity { compile, load, verify, time, search, wait };
template <>
inline constexpr std::array<std::string_view, 6> kNames<Activity>{"compile", "load",   "verify",
                                                                  "time",    "search", "wait"};
using SecondsByActivity = std::array<double, kNames<Activity>.size()>;

/// The operations or bytes of one launch, and the unit in which their rate is shown.
struct Throughput {
  double amount = 0;
  std::string unit = {};

  double rate(double milliseconds) const { return amount / (milliseconds * 1e6); }
};

/// What is known of a run before its first trial.
struct RunInfo {
  RunKind kind = RunKind::tune;
  std::string name = {};
  Precision precision = {};
  Target target = {};
  Assignment sizes = {};
  Assignment scalars = {};
  std::vector<Parameter> parameters = {};
  std::vector<std::string> constraints = {};
  /// A condition for each parameter whose values depend on the sizes or the device.
  std::vector<std::string> offers = {};
  /// Sets the run apart from the other series of a sweep, as in "BLOCKED=1".
  std::string variant = {};
  std::optional<Throughput> throughput = {};
  double space_size = 0;
  /// Names the compiler, its version and its options.
  std::string compiler = {};
  CompilerKind compiler_kind = CompilerKind::runtime;
  /// Says why that kind was taken.
  std::string compiler_reason = {};
  /// Covers the user's source, and those of its headers that hiptune finds itself.
  std::string source_hash = {};
  /// False where the baseline stood in for a reference, or nothing did.
  bool verified = false;
  bool sanitized = false;
  /// Empty where nothing is timed.
  std::optional<TimingMethod> method = {};
  Objective objective = {};
  std::string strategy = {};
  std::uint64_t seed = 0;
  /// The run can have at most this many trials.
  double planned = 0;
  std::optional<double> time_limit_s = {};
  /// The baseline, whose results stood in for those of a missing reference.
  std::optional<Assignment> default_configuration = {};
  /// The fresh data comes from this seed.
  std::uint64_t data_seed = 0;
  /// The scalars that do not follow from the sizes, such as alpha and beta.
  Assignment constant_scalars = {};
  /// Names the sizes that the problem declares to be choices.
  std::vector<std::string> choices = {};
  /// Covers all of the problem that a verdict depends on, but not the device or the compiler. It is
  /// empty where nothing is timed.
  std::string problem_hash = {};
  /// Set if the space was too large to count, so that `space_size` is an estimate.
  bool space_is_estimated = false;
  /// Names the Effort of a search that stops by itself. Its time limit is then only a safeguard.
  std::string effort = {};
  /// In a sweep, this is the weight of its shape.
  double weight = 1;
  std::optional<Objective> second_objective = {};
  Evidence evidence = {};
  /// The source's own configuration, or else each parameter's first value.
  Assignment baseline = {};
};

/// Returns a compiler's name and version, less the options that follow them in RunInfo::compiler.
inline std::string compiler_version(const std::string& compiler) {
  return compiler.substr(0, compiler.find(" -"));
}

/// A leader of the search, as the final round timed it.
struct Finalist {
  /// Its index in Results::trials.
  std::size_t trial = 0;
  Timing timing = {};
  /// Set if the measurements cannot tell it from the winner.
  bool tied = false;
};

struct FinalRound {
  /// The best comes first. There are none where the run ended before its final round.
  std::vector<Finalist> finalists = {};
  /// The vendor's library, timed beside the finalists.
  std::optional<Trial> vendor = {};
  std::string vendor_name = {};
  /// For a memory-bound kernel, this is the GB/s of a copy that moves as many bytes.
  std::optional<double> copy_rate = {};
  double seconds = 0;
  Verification verification = {};
};

struct Results {
  RunInfo run = {};
  std::optional<Trial> reference = {};
  std::vector<Trial> trials = {};
  FinalRound final_round = {};
  StopReason stop_reason = StopReason::exhausted;
  /// Says why the run failed, if it did.
  std::string failure = {};
  std::vector<std::string> warnings = {};
  /// The problem's own lines for the summary.
  std::vector<std::string> remarks = {};
  double wall_s = 0;
  SecondsByActivity seconds{};
  /// Says when the run ended, in UTC, as in "2026-01-31T23:59:00Z".
  std::string date = {};
  /// Names the file that holds all this, if one does. For a run of a series that failed, it names
  /// the file that was meant to.
  std::optional<std::filesystem::path> file = {};
  /// Where the output already held results, they are now in this file.
  std::optional<std::filesystem::path> earlier_file = {};

  /// Returns the indices of the trials that can win, with the best by the objective first.
  std::vector<std::size_t> ranking() const;
  /// Returns the final round's winner or, where there was no such round, the search's.
  std::optional<Finalist> best() const;
  /// Returns the winner's trial, with the time that the final round gave it.
  std::optional<Trial> winner() const;
  /// Returns the baseline's trial, or null unless it was tried and passed.
  const Trial* baseline() const;
  /// Returns the ranking, with the winner moved to the front.
  std::vector<std::size_t> winner_first() const;
  /// Returns the indices of the trials that no other beats by both objectives, with the best by the
  /// first in front. There are none without a second objective.
  std::vector<std::size_t> pareto_front() const;
};

/// Replaces the file atomically. docs/results-file.md describes it.
HIPTUNE_EXPORT void write_results(const std::filesystem::path& path, const Results& results);
HIPTUNE_EXPORT Results read_results(const std::filesystem::path& path);

/// Reads a results file, a CSV report, a file of another tuner (see docs/other-tuners.md), or a CSV
/// file that has one column per parameter and the column `time_ms`, which is empty for a failure.
/// The file may be packed with gzip. At least one trial has a time.
HIPTUNE_EXPORT Recording read_recording(const std::filesystem::path& path);

}  // namespace hiptune
