#include "strategies/scores.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace hiptune {

std::vector<float> scores_of(const std::vector<std::optional<double>>& times) {
  std::vector<double> passed;
  for (const std::optional<double>& time : times) {
    if (time) passed.push_back(*time);
  }
  std::vector<float> scores(times.size());
  if (passed.empty()) return scores;
  const auto median = passed.begin() + (std::ssize(passed) - 1) / 2;
  std::ranges::nth_element(passed, median);
  const double best = std::ranges::min(passed);
  // A failure must score worse than the best even where that is the only time.
  constexpr double kLeastRange = 1.1;
  const double clip = std::max(*median, kLeastRange * best);
  std::transform(times.begin(), times.end(), scores.begin(),
                 [&](const std::optional<double>& time) {
                   return std::log(std::min(time.value_or(clip), clip) / best);
                 });
  Eigen::Map<Eigen::ArrayXf> all(scores.data(), std::ssize(scores));
  all -= all.mean();
  const float deviation = std::sqrt(all.square().mean());
  if (deviation > 0) all /= deviation;
  return scores;
}

}  // namespace hiptune
