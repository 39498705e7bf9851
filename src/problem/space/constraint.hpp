#pragma once

#include <memory>
#include <vector>

#include "expression/bounds.hpp"
#include "problem/space/config.hpp"

namespace hiptune {

using Parameters = std::shared_ptr<const std::vector<Parameter>>;

/// A constraint bound to a space. It remembers its verdicts, since it reads few of the parameters.
class Constraint {
 public:
  enum class Verdict : std::uint8_t { unknown, holds, fails, cannot_be_evaluated };

  Constraint(Expression expression, Parameters parameters, const Scope& fixed);

  const Expression& expression() const { return expression_; }
  /// The parameters that it reads.
  const std::vector<std::size_t>& reads() const { return reads_; }
  Verdict judge(const Config& config) const;
  /// Throws where the verdict is cannot_be_evaluated.
  bool evaluate(const Config& config) const;
  /// Returns true only where it fails whatever values the parameters that are not `chosen` take.
  bool must_fail(const Config& config, std::span<const std::size_t> chosen) const;

 private:
  Expression expression_;
  Parameters parameters_;
  std::shared_ptr<const Scope> fixed_;
  std::vector<std::size_t> reads_;
  std::vector<std::size_t> slots_;
  std::vector<std::size_t> strides_;
  std::vector<std::optional<Bounds>> bounds_of_all_values_;
  mutable std::vector<const Value*> values_;
  mutable std::vector<std::optional<Bounds>> bounds_;
  mutable std::vector<Verdict> verdicts_;
};

}  // namespace hiptune
