#pragma once

#include "strategies/features.hpp"

namespace hiptune {

/// Configurations as the model sees them.
struct Points {
  FeatureRows features;
  /// The score that earlier runs suggest for each; zero without a warm start.
  Eigen::ArrayXf prior_scores;

  Eigen::Index size() const { return prior_scores.size(); }
  void append(const Points& more);
  Points row(Eigen::Index index) const {
    return {features.row(index), prior_scores.segment(index, 1)};
  }
};

/// How alike the scores of two configurations are expected to be: exp(-sum of weight * distance),
/// plus terms for an unknown mean and an unknown trust in the warm start.
class Covariance {
 public:
  explicit Covariance(Eigen::VectorXd expected_log_weights);

  /// Moves the weights towards the most probable, given these scores.
  void fit(const Points& points, const Eigen::VectorXd& scores);

  /// One row for each of `many`, one column for each of `few`.
  Eigen::MatrixXf between(const Points& many, const Points& few) const;
  Eigen::ArrayXf variances(const Points& points) const;
  float noise() const;

 private:
  Eigen::VectorXd gradient(const Points& points, const Eigen::VectorXd& scores) const;
  float trust() const;

  /// Logarithms of the features' weights, the noise and the trust.
  Eigen::VectorXd expected_;
  Eigen::VectorXd logarithms_;
};

}  // namespace hiptune
