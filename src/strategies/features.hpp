#pragma once

#include <Eigen/Core>
#include <vector>

#include "problem/space/config.hpp"

namespace hiptune {

/// One row a configuration. Two are as far apart in a feature as their entries, but at most 1.
using FeatureRows = Eigen::ArrayXXf;

/// The ways in which two values of a parameter can be alike. None depends on a parameter's name.
class Features {
 public:
  explicit Features(const std::vector<Parameter>& parameters);

  Eigen::Index count() const { return std::ssize(features_); }
  FeatureRows of(const std::vector<Config>& configs) const;
  /// The logarithm of the weight that each is expected to have, before anything is measured.
  Eigen::VectorXd expected_log_weights() const;

 private:
  struct Feature {
    std::size_t parameter;
    std::vector<float> by_value;
    double expected_weight;
  };

  void add(std::size_t parameter, std::vector<float> by_value, double expected_weight);

  std::vector<Feature> features_;
};

}  // namespace hiptune
