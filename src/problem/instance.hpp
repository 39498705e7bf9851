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

/// The names that expressions see besides sizes and parameters.
Scope built_in_names(const Target& target, const Precision& precision);

/// The one that is wanted, or else the problem's default. Throws InputError where it is not
/// offered.
Precision choose_precision(const Problem& problem, const std::optional<Precision>& wanted);

/// A problem made concrete: one target, one precision, one set of sizes.
/// Case 0 is the size that is tuned; the others are the problem's `also_check`.
class Instance {
 public:
  /// Throws InputError where the choices do not suit the problem.
  Instance(Problem problem, const Choices& choices, Target target);

  const Problem& problem() const { return problem_; }
  const Target& target() const { return target_; }
  const Precision& precision() const { return precision_; }
  const Assignment& sizes() const { return sizes_; }
  const Space& space() const { return space_; }
  /// The scalars that do not depend on a parameter, at the tuned size.
  Assignment scalars() const;
  std::optional<Throughput> throughput() const;

  std::vector<TestCase> test_cases() const;
  /// One for each case, or nothing where the constraints rule the configuration out there.
  std::vector<std::optional<Workload>> workloads(const Config& config) const;

  /// The call of the vendor's library, at the tuned size.
  Workload blas_workload() const;

  /// The whole text to compile.
  std::string source(const Config& config) const;
  std::string reference_source() const;

 private:
  Scope fixed_scope(const Assignment& sizes) const;
  Space make_space(const Choices& choices) const;
  Assignment first_values() const;
  std::string with_macros(const Source& source, const Assignment& parameters) const;
  Type type_of(const Argument& argument) const { return argument.type.value_or(precision_.type); }
  BufferSpec buffer(const Argument& argument, const Scope& scope) const;
  double terms_of(const Argument& argument, const Scope& scope) const;
  ArgumentSpec argument(const std::string& name, const Scope& scope) const;
  Workload workload(const std::vector<Launch>& launches, const Scope& scope) const;

  Problem problem_;
  Target target_;
  Precision precision_;
  std::optional<double> max_l2_norm_;
  Assignment sizes_;
  std::vector<Assignment> case_sizes_;
  Space space_;
};

}  // namespace hiptune
