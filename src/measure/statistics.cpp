#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hiptune {
namespace {

double percentile(const std::vector<double>& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const double below = std::floor(place);
  return std::lerp(sorted[static_cast<std::size_t>(below)],
                   sorted[static_cast<std::size_t>(std::ceil(place))], place - below);
}

/// The standard error of a median, with the deviation taken from the two percentiles.
double standard_error(const Timing& timing) {
  constexpr double kDeviationsBetweenPercentiles = 2.563;
  constexpr double kMedianOverMean = 1.253;
  return kMedianOverMean * (timing.high - timing.low) / kDeviationsBetweenPercentiles /
         std::sqrt(timing.samples);
}

}  // namespace

Timing summarise(std::vector<double> samples, Statistic statistic) {
  std::sort(samples.begin(), samples.end());
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  const double time = statistic == Statistic::median ? percentile(samples, 0.5)
                      : statistic == Statistic::mean ? mean
                                                     : samples.front();
  return {time, percentile(samples, 0.1), percentile(samples, 0.9),
          static_cast<int>(samples.size())};
}

bool wants_another_sample(const std::vector<double>& samples, std::optional<double> best_ms) {
  constexpr double kContender = 1.1;
  constexpr double kRival = 1.03;
  constexpr std::size_t kSamplesOfAny = 5;
  constexpr double kHopeless = 1.5;
  constexpr std::size_t kMostSamples = 15;
  constexpr double kMostMilliseconds = 20;
  if (samples.size() < 2) return true;
  // Noise only ever adds time, so the fastest sample is the one that could still win.
  const double fastest = *std::min_element(samples.begin(), samples.end());
  const double behind = fastest / best_ms.value_or(fastest);
  if (samples.size() == 2) return behind <= kHopeless;
  return behind <= (samples.size() < kSamplesOfAny ? kContender : kRival) &&
         samples.size() < kMostSamples &&
         std::accumulate(samples.begin(), samples.end(), 0.0) < kMostMilliseconds;
}

bool is_hopeless(double first_ms, double best_ms, bool on_gpu) {
  constexpr double kFarBehind = 3;
  // Other work can delay a launch by this much, and on a CPU the compilers do.
  const double disturbance_ms = on_gpu ? 0.05 : 30;
  return first_ms > kFarBehind * best_ms + disturbance_ms;
}

bool is_tie(const Timing& a, const Timing& b) {
  constexpr double kStandardErrors = 2;
  // Closer than this, a different run would order them differently however many samples it took.
  constexpr double kResolution = 0.002;
  return std::abs(a.time - b.time) <=
         std::max(kStandardErrors * std::hypot(standard_error(a), standard_error(b)),
                  kResolution * std::min(a.time, b.time));
}

}  // namespace hiptune
