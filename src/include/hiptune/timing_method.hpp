// How a kernel's time is taken. docs/timing.md explains each choice.
#pragma once

#include <optional>

#include "hiptune/names.hpp"

namespace HIPTUNE_EXPORT hiptune {

enum class TimerKind { event, host, graph };
template <>
inline constexpr std::array<std::string_view, 3> kNames<TimerKind>{"event", "host", "graph"};

/// A cold cache is flushed before each sample.
enum class CacheState { cold, warm };
template <>
inline constexpr std::array<std::string_view, 2> kNames<CacheState>{"cold", "warm"};

enum class Statistic { median, mean, min };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Statistic>{"median", "mean", "min"};

struct TimingMethod {
  TimerKind timer = TimerKind::event;
  CacheState cache = CacheState::cold;
  Statistic statistic = Statistic::median;
  /// Launches before the first sample.
  int warmup = 2;
  /// Fixes the samples per configuration. Without it, contenders get more samples than losers.
  std::optional<int> iters = {};
  /// One sample is the mean of this many launches.
  int iters_inner = 1;
};

}  // namespace hiptune
