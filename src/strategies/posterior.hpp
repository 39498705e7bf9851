#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "strategies/covariance.hpp"

namespace hiptune {

/// A Gaussian process's belief about a pool of candidates. One more sample costs only samples x
/// candidates, since the Cholesky factor and the candidates' projections each grow by a row.
class Posterior {
 public:
  struct Belief {
    Eigen::ArrayXf mean;
    /// The best score of a sample, counting those that are only believed.
    float best = 0;
    /// The factor from the covariance's variances to those of these scores.
    float scale = 0;

    /// A sample with no score changes nothing else.
    void sample(Eigen::Index candidate) { best = std::min(best, mean[candidate]); }
  };

  Posterior(Covariance covariance, Points samples);

  void add_candidates(const Points& points);
  /// A candidate becomes the last sample.
  void sample(Eigen::Index candidate);

  /// One score a sample. A sample with none is believed to have the score predicted for it, which
  /// keeps the next choices away from those still being measured.
  Belief belief(const std::vector<std::optional<float>>& scores) const;
  Eigen::ArrayXf deviations(const Belief& belief) const;

 private:
  Covariance covariance_;
  Points samples_;
  Points candidates_;
  /// The factor has room for more samples than there are.
  Eigen::MatrixXf factor_;
  /// One column a sample: the inverse factor times the covariance with each candidate.
  std::vector<Eigen::VectorXf> projections_;
  Eigen::ArrayXf variances_;
};

}  // namespace hiptune
