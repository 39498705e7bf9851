#pragma once

#include <optional>
#include <vector>

#include "problem/space/parameter_group.hpp"

namespace hiptune {

/// The configurations that pass the constraints.
class Space {
 public:
  /// `fixed` holds every other name that the constraints read. This and count() throw Interrupted
  /// on a request to stop.
  Space(std::vector<Parameter> parameters, const std::vector<Expression>& constraints,
        const Scope& fixed, const std::stop_token& stop = {});
  /// Exactly these configurations, which must differ.
  Space(std::vector<Parameter> parameters, std::vector<Config> configs);

  const std::vector<Parameter>& parameters() const { return *parameters_; }
  /// Returns whether size() is exact and sample() uniform.
  bool listed() const;
  double size() const;
  double cartesian_size() const;
  /// The exact size, unless counting would take more than some seconds.
  std::optional<double> count(const std::stop_token& stop = {}) const;
  /// For an empty space, the constraints that emptied it.
  std::vector<std::string> culprits() const;

  bool contains(const Config& config) const;
  std::optional<Config> sample(Random& random) const;
  /// Walks the whole space: give it nothing for the first configuration.
  std::optional<Config> after(std::optional<Config> config) const;

  Assignment assignment(const Config& config) const;
  /// Empty where the names or values are not this space's, or a constraint fails.
  std::optional<Config> find(const Assignment& assignment) const;

 private:
  Parameters parameters_;
  std::vector<ParameterGroup> groups_;
  /// Constraints that read no parameter and fail.
  std::vector<std::string> never_true_;
};

}  // namespace hiptune
