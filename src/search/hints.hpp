#pragma once

#include <map>

#include "results/recording.hpp"
#include "search/covariance.hpp"

namespace hiptune {

/// What runs at other sizes or on other devices suggest about a space.
class Hints {
 public:
  /// Throws InputError where a recording has other parameters.
  Hints(const std::vector<Recording>& recordings, const std::vector<Parameter>& parameters,
        const Features& features);

  /// The mean over the runs of the score that each measured or, failing that, predicts.
  Eigen::ArrayXf of(const std::vector<Config>& configs, const FeatureRows& rows) const;
  /// The runs' fastest configurations, best first. They need not be valid here.
  const std::vector<Config>& favourites() const { return favourites_; }

 private:
  struct Run {
    std::map<Config, float> scores;
    Covariance covariance;
    Points samples;
    Eigen::VectorXf coefficients;
  };

  static Run learn(const std::vector<std::pair<float, Config>>& ranked, const Features& features);

  std::vector<Run> runs_;
  std::vector<Config> favourites_;
};

}  // namespace hiptune
