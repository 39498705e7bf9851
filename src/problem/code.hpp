// From a problem and one configuration to what a compiler gets.
#pragma once

#include "model/workload.hpp"
#include "problem/validated_problem.hpp"

namespace hiptune {

/// The ways in which one source can be put to a compiler.
struct CodeStyle {
  CompilerKind compiler = CompilerKind::runtime;
  /// A macro would break a source that also uses the parameter's name for something else.
  bool template_arguments_are_macros = true;

  bool is_offline() const { return compiler == CompilerKind::offline; }
};

/// The ways to compile a source, with the preferred one first.
struct CodeStyles {
  std::vector<CodeStyle> all;
  /// Says why the first one is preferred.
  std::string reason;
};

/// Throws InputError where the compiler that is wanted cannot take the source.
CodeStyles styles_for(const ValidatedProblem& problem, const Source& source,
                      const std::vector<LaunchRule>& launches, CompilerKind wanted);

/// Returns a kernel's name with the values of the parameters in it, as in `scan<float, 256>`.
std::string kernel_name(const std::string& name, const std::vector<ParameterRule>& parameters,
                        const Scope& scope);

struct CodeRequest {
  const ValidatedProblem& problem;
  const Source& source;
  const std::vector<LaunchRule>& launches;
  Precision precision;
  /// The sizes, the device's facts and the parameters.
  Scope scope;
  /// These parameters become macros.
  Assignment macros;
  CodeStyle style;
};

/// Returns the parameters that are template arguments of a launch, and would also become macros.
std::vector<std::string> template_argument_macros(const ValidatedProblem& problem,
                                                  const Source& source,
                                                  const std::vector<LaunchRule>& launches);

/// The code has the kernels and variables that the workloads use, and checks the kernels'
/// signatures.
Code code_for(const CodeRequest& request, const Workloads& workloads);

}  // namespace hiptune
