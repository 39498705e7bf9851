#include "strategies/covariance.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace hiptune {
namespace {

constexpr float kMeanVariance = 1;
constexpr double kExpectedNoise = 0.01;
constexpr double kExpectedTrust = 0.2;
/// Keeps the factorisation stable in single precision.
constexpr float kLeastNoise = 1e-3F;

auto distances(const FeatureRows& rows, Eigen::Index feature, float from) {
  return (rows.col(feature) - from).abs().min(1.0F);
}

}  // namespace

void Points::append(const Points& more) {
  features.conservativeResize(size() + more.size(), more.features.cols());
  features.bottomRows(more.size()) = more.features;
  prior_scores.conservativeResize(features.rows());
  prior_scores.tail(more.size()) = more.prior_scores;
}

Covariance::Covariance(Eigen::VectorXd expected_log_weights)
    : expected_(std::move(expected_log_weights)) {
  expected_.conservativeResize(expected_.size() + 2);
  expected_.tail(2) << std::log(kExpectedNoise), std::log(kExpectedTrust);
  logarithms_ = expected_;
}

float Covariance::noise() const {
  return kLeastNoise + static_cast<float>(std::exp(logarithms_[logarithms_.size() - 2]));
}

float Covariance::trust() const {
  return static_cast<float>(std::exp(logarithms_[logarithms_.size() - 1]));
}

Eigen::MatrixXf Covariance::between(const Points& many, const Points& few) const {
  const Eigen::ArrayXf weights = logarithms_.array().exp().cast<float>();
  Eigen::MatrixXf matrix(many.size(), few.size());
  Eigen::ArrayXf exponent(many.size());
  for (Eigen::Index column = 0; column < few.size(); ++column) {
    exponent.setZero();
    for (Eigen::Index feature = 0; feature < few.features.cols(); ++feature) {
      exponent -=
          weights[feature] * distances(many.features, feature, few.features(column, feature));
    }
    matrix.col(column) =
        exponent.exp() + kMeanVariance + trust() * few.prior_scores[column] * many.prior_scores;
  }
  return matrix;
}

Eigen::ArrayXf Covariance::variances(const Points& points) const {
  return 1 + kMeanVariance + trust() * points.prior_scores.square();
}

/// Of the log marginal likelihood, with the scores' scale at its own optimum.
Eigen::VectorXd Covariance::gradient(const Points& points, const Eigen::VectorXd& scores) const {
  const Eigen::Index count = points.size();
  const Eigen::MatrixXf whole = between(points, points);
  const Eigen::MatrixXf identity = Eigen::MatrixXf::Identity(count, count);
  const Eigen::MatrixXf inverse = (whole + noise() * identity).llt().solve(identity);
  const Eigen::VectorXf solved = inverse * scores.cast<float>();
  const float scale = solved.dot(scores.cast<float>()) / static_cast<float>(count);
  const Eigen::MatrixXf slope = 0.5F * (solved * solved.transpose() / scale - inverse);

  const Eigen::VectorXf prior_scores = points.prior_scores;
  const Eigen::ArrayXXf decaying =
      slope.array() *
      ((whole - trust() * prior_scores * prior_scores.transpose()).array() - kMeanVariance);
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(logarithms_.size());
  for (Eigen::Index feature = 0; feature < points.features.cols(); ++feature) {
    for (Eigen::Index column = 0; column < count; ++column) {
      gradient[feature] -= (decaying.col(column) *
                            distances(points.features, feature, points.features(column, feature)))
                               .sum();
    }
  }
  gradient.tail(2) << slope.trace(), prior_scores.dot(slope * prior_scores);
  return gradient.array() * logarithms_.array().exp();
}

void Covariance::fit(const Points& points, const Eigen::VectorXd& scores) {
  constexpr int kSteps = 12;
  // How far, in natural logarithms, a weight is expected to lie from its expected value.
  constexpr double kSpread = 0.7;
  if (scores.isZero()) return;
  // Resilient propagation: it needs only the gradient's signs, and no line search.
  Eigen::ArrayXd steps = Eigen::ArrayXd::Constant(logarithms_.size(), 0.3);
  Eigen::ArrayXd last = Eigen::ArrayXd::Zero(logarithms_.size());
  for (int step = 0; step < kSteps; ++step) {
    const Eigen::ArrayXd uphill =
        (gradient(points, scores) - (logarithms_ - expected_) / (kSpread * kSpread)).array().sign();
    if (!uphill.allFinite()) return;
    steps = (uphill * last < 0).select(0.5 * steps, 1.2 * steps).min(1.0);
    logarithms_.array() += steps * uphill;
    last = uphill;
  }
}

}  // namespace hiptune
