// One configuration, and what became of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hiptune/names.hpp"
#include "hiptune/value.hpp"

namespace HIPTUNE_EXPORT hiptune {

enum class Status { ok, pruned, compile_failed, launch_failed, wrong_result, crashed, timed_out };
template <>
inline constexpr std::array<std::string_view, 7> kNames<Status>{
    "ok", "pruned", "compile_failed", "launch_failed", "wrong_result", "crashed", "timed_out"};

/// Returns whether the configuration did wrong when it ran, or when it was meant to run.
inline bool is_fault(Status status) { return status >= Status::launch_failed; }

/// What a compiled kernel takes of the device. The cpu backend knows no registers.
struct Resources {
  std::optional<int> registers = {};
  std::optional<int> spills = {};
  std::int64_t shared_bytes = 0;
  /// In a trial, this is the share of a compute unit's waves that its first launch can fill.
  std::optional<double> occupancy = {};
};

/// What the whole device draws while it launches a kernel again and again.
struct Energy {
  double joules_per_launch = 0;
  double watts = 0;
};

/// A kernel's time in milliseconds.
struct Timing {
  double time = 0;
  /// The 10th and the 90th percentile of the samples.
  double low = 0;
  double high = 0;
  int samples = 0;
  /// See Options::energy.
  std::optional<Energy> energy = {};
};

using Metrics = std::map<std::string, double, std::less<>>;

/// These metrics need no formula. The times are in milliseconds, and the last two, which only some
/// runs measure, in joules per launch and in watts.
inline constexpr std::array<std::string_view, 7> kBuiltInMetrics{
    "time", "compile_time", "registers", "spills", "shared_bytes", "energy", "power"};

struct Trial {
  Assignment parameters = {};
  Status status = Status::ok;
  /// Says in one line why it failed.
  std::string message = {};
  /// Holds all that the compiler or a dying worker printed.
  std::string log = {};
  std::optional<double> compile_ms = {};
  /// Set if its code came from the compile cache.
  bool cached = false;
  std::optional<Resources> resources = {};
  std::optional<Timing> timing = {};
  /// Holds the values of Options::metrics. metric() has the built-in ones too.
  Metrics metrics = {};
  /// Names the first kernel that it launches at the tuned size.
  std::string kernel = {};
  /// Lists the sizes of `also_check` at which a constraint rules it out.
  std::vector<std::string> skipped = {};
  /// A hash of its code and launches. Trials that share it are the same kernel.
  std::string identity = {};
  /// Set if it took its verdict from an earlier trial with the same identity.
  bool duplicate = false;
  /// Names the device that ran it, where there were several.
  std::string device = {};
  /// Its verdict came after this many seconds of searching.
  std::optional<double> at_s = {};
  /// Set if it passed every check, and not only those that all rows get.
  bool audited = false;
  /// A trial that failed only on data beyond the usual range has its timing here.
  std::optional<Timing> withheld_timing = {};

  std::optional<double> time_ms() const {
    return timing ? std::optional(timing->time) : std::nullopt;
  }
  /// Returns nothing for a metric that this trial does not have.
  std::optional<double> metric(std::string_view name) const;
};

/// Decides which trial is better. The search, the final round and the results all rank by it.
struct Objective {
  std::string metric = "time";
  bool maximize = false;

  bool operator==(const Objective&) const = default;
  bool is_least_time() const { return *this == Objective{}; }
  /// Reads a metric's name, which "max:" or "min:" may precede.
  static Objective parse(std::string_view text);
  std::string text() const { return maximize ? "max:" + metric : metric; }

  /// Returns a positive number that is smaller for a better trial, and that keeps the metric's
  /// ratios. A trial that failed, or that lacks a time or the metric, has no cost and cannot win.
  std::optional<double> cost(const Trial& trial) const;
  /// Returns whether `a` is better. Where the costs are equal, the faster trial is better.
  bool prefers(const Trial& a, const Trial& b) const;
};

/// Trials that were measured earlier, by hiptune or by another tuner.
struct Recording {
  /// Messages use this to say where the trials came from.
  std::string file = {};
  /// All have the same parameters in the same order, and no configuration comes twice.
  std::vector<Trial> trials = {};
  /// A warm start pools its recordings by these positive weights.
  double weight = 1;
};

}  // namespace hiptune
