#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hiptune/value.hpp"
#include "support/names.hpp"

namespace hiptune {

enum class Status { ok, pruned, compile_failed, launch_failed, wrong_result, crashed, timed_out };
template <>
inline constexpr std::array<std::string_view, 7> kNames<Status>{
    "ok", "pruned", "compile_failed", "launch_failed", "wrong_result", "crashed", "timed_out"};

/// Whether it ran, or was meant to, and did wrong.
inline bool is_fault(Status status) { return status >= Status::launch_failed; }

/// What a compiled kernel takes. The cpu backend knows no registers.
struct Resources {
  std::optional<int> registers;
  std::optional<int> spills;
  std::int64_t shared_bytes = 0;
};

/// All in milliseconds.
struct Timing {
  double time = 0;
  /// The 10th and 90th percentile of the samples.
  double low = 0;
  double high = 0;
  int samples = 0;
};

/// One configuration and what became of it.
struct Trial {
  Assignment parameters;
  Status status = Status::ok;
  /// One line: why it failed.
  std::string message;
  /// All that the compiler or a dying worker printed.
  std::string log;
  std::optional<double> compile_ms;
  bool cached = false;
  std::optional<Resources> resources;
  std::optional<Timing> timing;
  /// The sizes of `also_check` at which its constraints rule it out.
  std::vector<std::string> skipped;
  /// A hash of code and launches. Trials that share it are one kernel.
  std::string identity;
  /// Whether it took its verdict from an earlier trial of the same identity.
  bool duplicate = false;
  /// Which one ran it, where there were several.
  std::string device;
  /// When its verdict came, in seconds of searching.
  std::optional<double> at_s;

  std::optional<double> time_ms() const {
    return timing ? std::optional(timing->time) : std::nullopt;
  }
};

}  // namespace hiptune
