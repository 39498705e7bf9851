// From a problem and one configuration to what a compiler gets.
#pragma once

#include "problem/workload.hpp"

namespace hiptune {

/// A parameter's value as a kernel sees it.
std::string macro_text(const Value& value);

/// A kernel's name with the values of the parameters in it, as in `scan<float, 256>`.
std::string kernel_name(const std::string& name, const std::vector<ParameterRule>& parameters,
                        const Scope& scope);

struct CodeRequest {
  const ProblemRules& problem;
  const Source& source;
  const std::vector<Launch>& launches;
  Precision precision;
  /// With the parameters.
  Scope scope;
  /// The parameters that become macros.
  Assignment macros;
};

/// It has the kernels and variables that the workloads use, and checks the kernels' signatures.
Code code_for(const CodeRequest& request, const Workloads& workloads);

}  // namespace hiptune
