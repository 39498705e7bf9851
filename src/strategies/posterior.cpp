#include "strategies/posterior.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace hiptune {

Posterior::Posterior(Covariance covariance, Points samples)
    : covariance_(std::move(covariance)),
      samples_(std::move(samples)),
      projections_(samples_.size()) {
  Eigen::MatrixXf matrix = covariance_.between(samples_, samples_);
  matrix.diagonal().array() += covariance_.noise();
  factor_ = matrix.llt().matrixL();
}

void Posterior::add_candidates(const Points& points) {
  if (points.size() == 0) return;
  Eigen::MatrixXf added = covariance_.between(points, samples_);
  factor_.topLeftCorner(samples_.size(), samples_.size())
      .transpose()
      .triangularView<Eigen::Upper>()
      .solveInPlace<Eigen::OnTheRight>(added);
  candidates_.append(points);
  for (Eigen::Index i = 0; i < samples_.size(); ++i) {
    projections_[i].conservativeResize(candidates_.size());
    projections_[i].tail(points.size()) = added.col(i);
  }
  variances_.conservativeResize(candidates_.size());
  variances_.tail(points.size()) =
      covariance_.variances(points) - added.rowwise().squaredNorm().array();
}

void Posterior::sample(Eigen::Index candidate) {
  const Eigen::Index last = samples_.size();
  const Points point = candidates_.row(candidate);
  constexpr Eigen::Index kGrowth = 32;
  if (last == factor_.rows())
    factor_.conservativeResizeLike(Eigen::MatrixXf::Zero(last + kGrowth, last + kGrowth));
  Eigen::VectorXf projection = covariance_.between(candidates_, point);
  for (Eigen::Index i = 0; i < last; ++i) {
    factor_(last, i) = projections_[i][candidate];
    projection -= factor_(last, i) * projections_[i];
  }
  factor_(last, last) = std::sqrt(std::max(variances_[candidate], 0.0F) + covariance_.noise());
  projection /= factor_(last, last);
  variances_ -= projection.array().square();
  projections_.push_back(std::move(projection));
  samples_.append(point);
}

Posterior::Belief Posterior::belief(const std::vector<std::optional<float>>& scores) const {
  Belief belief{Eigen::ArrayXf::Zero(candidates_.size()), HUGE_VALF};
  Eigen::VectorXf predicted = Eigen::VectorXf::Zero(samples_.size());
  float squares = 0;
  float known = 0;
  for (Eigen::Index i = 0; i < samples_.size(); ++i) {
    belief.best = std::min(belief.best, scores[i].value_or(predicted[i]));
    if (!scores[i]) continue;
    const float surprise = (*scores[i] - predicted[i]) / factor_(i, i);
    predicted += surprise * factor_.col(i).head(samples_.size());
    belief.mean += surprise * projections_[i].array();
    squares += surprise * surprise;
    ++known;
  }
  belief.scale = squares / std::max(known, 1.0F);
  return belief;
}

Eigen::ArrayXf Posterior::deviations(const Belief& belief) const {
  constexpr float kLeastVariance = 1e-8F;
  return (variances_ * belief.scale).max(kLeastVariance).sqrt();
}

}  // namespace hiptune
