#include "strategies/features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace hiptune {
namespace {

/// Small, so that until the data says otherwise parameters act nearly independently.
constexpr double kPlainWeight = 0.035;

template <class MeasureRequest>
std::vector<float> measured(const Value::List& values, MeasureRequest measure) {
  std::vector<float> by_value(values.size());
  std::transform(values.begin(), values.end(), by_value.begin(), measure);
  const auto [low, high] = std::ranges::minmax(by_value);
  for (float& entry : by_value) entry = high > low ? (entry - low) / (high - low) : 0;
  return by_value;
}

}  // namespace

Features::Features(const std::vector<Parameter>& parameters) {
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    const Value::List& values = parameters[p].values;
    const auto all = [&](auto test) { return std::all_of(values.begin(), values.end(), test); };
    std::vector<float> identity(values.size());
    std::iota(identity.begin(), identity.end(), 0);
    add(p, identity, values.size() == 2 ? 2 * kPlainWeight : kPlainWeight);
    if (values.size() < 3 || !all([](const Value& value) { return value.is_number(); })) continue;

    std::vector<double> sorted;
    sorted.reserve(values.size());
    for (const Value& value : values) sorted.push_back(value.number());
    std::sort(sorted.begin(), sorted.end());

    add(p,
        measured(values,
                 [&](const Value& value) {
                   return std::lower_bound(sorted.begin(), sorted.end(), value.number()) -
                          sorted.begin();
                 }),
        3 * kPlainWeight);
    if (!all([](const Value& value) { return value.is_integer() && value.integer() >= 0; }))
      continue;

    // Hardware is built in powers of two, so those values behave unlike their neighbours.
    add(p,
        measured(values,
                 [&](const Value& value) {
                   return std::popcount(static_cast<std::uint64_t>(value.integer())) <= 1;
                 }),
        kPlainWeight);
  }
}

void Features::add(std::size_t parameter, std::vector<float> by_value, double expected_weight) {
  if (std::ranges::min(by_value) == std::ranges::max(by_value)) return;
  features_.push_back({parameter, std::move(by_value), expected_weight});
}

FeatureRows Features::of(const std::vector<Config>& configs) const {
  FeatureRows rows(configs.size(), count());
  for (Eigen::Index column = 0; column < rows.cols(); ++column) {
    const Feature& feature = features_[column];
    for (Eigen::Index row = 0; row < rows.rows(); ++row) {
      rows(row, column) = feature.by_value[configs[row][feature.parameter]];
    }
  }
  return rows;
}

Eigen::VectorXd Features::expected_log_weights() const {
  Eigen::VectorXd logarithms(count());
  for (Eigen::Index i = 0; i < count(); ++i) logarithms[i] = std::log(features_[i].expected_weight);
  return logarithms;
}

}  // namespace hiptune
