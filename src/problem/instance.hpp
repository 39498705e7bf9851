// A problem made concrete for one run.
#pragma once

#include "hiptune/options.hpp"
#include "model/built_in_names.hpp"
#include "model/program.hpp"
#include "problem/code.hpp"
#include "problem/space/space.hpp"

namespace hiptune {

/// Returns the precision that is wanted, or else the problem's default. Throws InputError where the
/// problem does not offer it.
Precision choose_precision(const ProblemDefinition& problem,
                           const std::optional<Precision>& wanted);

/// An instance has one target, one precision and one set of sizes.
/// Case 0 is the size that is tuned; the others are the problem's `also_check`.
class Instance {
 public:
  /// Throws InputError where the options do not suit the problem.
  Instance(ValidatedProblem problem, const Options& options, Target target);

  const ValidatedProblem& problem() const { return problem_; }
  const Target& target() const { return target_; }
  const Precision& precision() const { return precision_; }
  const Assignment& sizes() const { return sizes_; }
  const Space& space() const { return space_; }
  bool has_contents() const { return !contents_.empty(); }
  /// Returns the scalars that do not depend on a parameter, at the tuned size.
  Assignment scalars() const { return scalars_at(fixed_scope(sizes_)); }
  /// Returns those of them that do not follow from the sizes.
  Assignment constant_scalars() const;
  std::optional<Throughput> throughput() const;
  /// Returns the bytes that the problem says one run moves, or else zero.
  double stated_bytes() const {
    return problem_.bytes ? problem_.bytes->number(fixed_scope(sizes_)) : 0;
  }
  /// Returns a condition for each parameter whose values depend on the sizes or the device. It says
  /// that the parameter has one of those values.
  std::vector<std::string> offers() const;

  /// Returns all that a launch's expressions can read at the tuned size.
  Scope scope_with(const Assignment& parameters) const {
    return extended(fixed_scope(sizes_), parameters);
  }
  /// A reference kernel is compiled with these.
  Assignment first_values() const;
  /// Returns whether the constraints hold at the tuned size, whatever the space has.
  bool allows(const Assignment& parameters) const { return allows(scope_with(parameters)); }
  /// Returns the problem's own values of a parameter, which the options may have replaced.
  Value::List listed_values(const ParameterRule& rule) const;

  /// Returns the source's own configuration, with the first value of each parameter that it lacks.
  Assignment own_configuration() const;
  /// Returns the baseline, and then a few valid configurations in case it cannot run.
  std::vector<Assignment> baselines() const;
  /// Returns whether the baseline has results to judge.
  bool needs_baseline() const;

  /// The first call reads the data files, and runs a reference that is the host's.
  const std::vector<TestCase>& test_cases() const;
  /// Returns the same without any data, so that no file is read.
  std::vector<TestCase> test_case_outlines() const { return all_test_cases(false); }
  /// Returns the buffers that all configurations share at the tuned size, without their data.
  std::vector<BufferSpec> shared_buffers() const;
  /// Returns the inputs that depend on a parameter, as the parameters' first values make them.
  std::vector<BufferSpec> varying_inputs() const;
  /// Throws ExpressionError where a launch of this configuration cannot be evaluated.
  Workloads workloads(const Assignment& parameters) const;
  /// Returns whether such an error would be the same for every configuration.
  bool fails_for_all(const ExpressionError& error) const;
  /// Returns the workload at the tuned size alone.
  Workload tuned_workload(const Assignment& parameters) const;

  /// Returns the call of the vendor's library, at the tuned size.
  Workload blas_workload() const;

  CompileRequest compile_request(const Assignment& parameters, const Workloads& workloads,
                                 const CodeStyle& style) const;
  CompileRequest reference_request(const CodeStyle& style) const;

 private:
  Scope fixed_scope(const Assignment& sizes) const;
  CompileRequest request_for(const CodeRequest& code, const Workloads& workloads) const;
  Space make_space(const Options& options) const;
  void require_type_names() const;
  Assignment scalars_at(const Scope& scope) const;
  ElementType type_of(const Argument& argument, const Scope& scope) const {
    return element_type_of(argument, precision_.type, scope);
  }
  bool allows(const Scope& scope) const;
  BufferSpec buffer(const Argument& argument, const Scope& scope) const;
  Tolerance tolerance_of(const BufferArgument& buffer, const Scope& scope) const;
  BufferSpec own_buffer(const Argument& argument, const Scope& scope) const;
  ArgumentSpec structure(const Argument& argument, const Scope& scope) const;
  ArgumentSpec argument(const std::string& name, const Scope& scope) const;
  std::vector<LaunchSpec> launches(const std::vector<LaunchRule>& rules, const Scope& scope) const;
  Workload workload(const std::vector<LaunchRule>& rules, Scope scope) const;
  void take_snapshot(const Argument& argument, const Data& content, BufferSpec& spec) const;
  TestCase test_case(const Assignment& sizes, bool with_data) const;
  std::vector<TestCase> all_test_cases(bool with_data) const;

  ValidatedProblem problem_;
  Target target_;
  Precision precision_;
  std::optional<double> max_l2_norm_;
  std::map<std::string, Data> contents_;
  /// Set if the options list the configurations, which the constraints then do not describe.
  bool is_space_given_;
  bool compares_with_baseline_;
  Assignment sizes_;
  std::vector<Assignment> case_sizes_;
  Space space_;
  /// One for each of the problem's other calls. Their cases come after those of the sizes.
  std::vector<std::shared_ptr<const Instance>> other_calls_;
  mutable std::vector<TestCase> test_cases_;
};

}  // namespace hiptune
