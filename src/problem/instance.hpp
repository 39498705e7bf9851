#pragma once

#include <optional>
#include <string>
#include <vector>

#include "problem/space.hpp"
#include "problem/target.hpp"
#include "problem/workload.hpp"

namespace hiptune {

/// The work in one run, and the unit in which its rate is shown.
struct Throughput {
  double amount = 0;
  std::string unit;

  double rate(double milliseconds) const { return amount / (milliseconds * 1e6); }
};

inline Scope extended(Scope scope, const Assignment& more) {
  for (const auto& [name, value] : more) scope[name] = value;
  return scope;
}

/// The names that expressions see besides sizes and parameters.
Scope built_in_names(const Target& target, const Precision& precision);

/// The one that is wanted, or else the problem's default. Throws InputError where it is not
/// offered.
Precision choose_precision(const ProblemRules& problem, const std::optional<Precision>& wanted);

/// A problem made concrete: one target, one precision, one set of sizes.
/// Case 0 is the size that is tuned; the others are the problem's `also_check`.
class Instance {
 public:
  /// Throws InputError where the choices do not suit the problem.
  Instance(ProblemRules problem, const Choices& choices, Target target);

  const ProblemRules& problem() const { return problem_; }
  const Target& target() const { return target_; }
  const Precision& precision() const { return precision_; }
  const Assignment& sizes() const { return sizes_; }
  const Space& space() const { return space_; }
  /// The scalars that do not depend on a parameter, at the tuned size.
  Assignment scalars() const { return scalars_at(fixed_scope(sizes_)); }
  std::optional<Throughput> throughput() const;
  /// For each parameter whose values depend on sizes or the device: that it has one of them.
  std::vector<std::string> offers() const;

  /// The first call reads the data files, and runs a reference that is the host's.
  const std::vector<TestCase>& test_cases() const;
  Workloads workloads(const Config& config) const;
  /// The first of those alone.
  Workload tuned_workload(const Config& config) const;

  /// The call of the vendor's library, at the tuned size.
  Workload blas_workload() const;

  Code code(const Config& config, const Workloads& workloads) const;
  Code reference_code() const;

 private:
  Scope fixed_scope(const Assignment& sizes) const;
  Space make_space(const Choices& choices) const;
  Assignment first_values() const;
  Assignment scalars_at(const Scope& scope) const;
  Type type_of(const Argument& argument) const { return argument.type.value_or(precision_.type); }
  BufferSpec buffer(const Argument& argument, const Scope& scope) const;
  double terms_of(const Argument& argument, const Scope& scope) const;
  ArgumentSpec argument(const std::string& name, const Scope& scope) const;
  std::vector<LaunchSpec> launches(const std::vector<Launch>& rules, const Scope& scope) const;
  Workload workload(const std::vector<Launch>& rules, Scope scope) const;
  TestCase test_case(const Assignment& sizes) const;

  ProblemRules problem_;
  Target target_;
  Precision precision_;
  std::optional<double> max_l2_norm_;
  Assignment sizes_;
  std::vector<Assignment> case_sizes_;
  Space space_;
  mutable std::vector<TestCase> test_cases_;
};

}  // namespace hiptune
