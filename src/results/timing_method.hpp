#pragma once

#include <optional>

#include "support/names.hpp"

namespace hiptune {

enum class Timer { event, host, graph };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Timer>{"event", "host", "graph"};

enum class Cache { cold, warm };
template <>
inline constexpr std::array<std::string_view, 2> kNames<Cache>{"cold", "warm"};

enum class Statistic { median, mean, min };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Statistic>{"median", "mean", "min"};

struct TimingMethod {
  Timer timer = Timer::event;
  Cache cache = Cache::cold;
  Statistic statistic = Statistic::median;
  int warmup = 2;
  /// Samples a configuration. Without it, contenders get more than losers.
  std::optional<int> iters;
  /// Launches a sample.
  int iters_inner = 1;
};

}  // namespace hiptune
