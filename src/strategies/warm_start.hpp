#pragma once

#include <map>

#include "hiptune/results.hpp"
#include "strategies/covariance.hpp"

namespace hiptune {

/// What runs at other sizes or on other devices suggest about a space.
class WarmStart {
 public:
  /// Throws InputError where a recording has other parameters.
  WarmStart(const std::vector<Recording>& recordings, const Objective& objective,
            const std::vector<Parameter>& parameters, const Features& features);

  /// Returns the weighted mean over the runs of the score that each measured or, failing that,
  /// predicts.
  Eigen::ArrayXf of(const std::vector<Config>& configs, const FeatureRows& rows) const;
  /// Returns the runs' fastest configurations by that mean. They need not be valid here.
  const std::vector<Config>& best_configs() const { return best_configs_; }

 private:
  struct Run {
    std::map<Config, float> scores;
    Covariance covariance;
    Points samples;
    Eigen::VectorXf coefficients;
    float weight = 1;
  };

  static Run learn(const std::vector<std::pair<float, Config>>& ranked, const Features& features);
  Eigen::ArrayXf predicted(const std::vector<Config>& configs, const FeatureRows& rows) const;

  mutable std::map<Config, float> remembered_;
  std::vector<Run> runs_;
  float total_weight_ = 0;
  std::vector<Config> best_configs_;
};

}  // namespace hiptune
