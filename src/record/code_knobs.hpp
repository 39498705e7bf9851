// The knobs that change only how a kernel is compiled: unrolling, and a limit on its registers.
#pragma once

#include "record/program_text.hpp"

namespace hiptune::record {

/// Adds a parameter whose name is `name`, or that with a number if it is taken, and returns the
/// name.
std::string add_parameter(ProblemDefinition& problem, const std::string& name,
                          const std::string& values);

/// Offers the innermost loops of the kernel, and of the functions that no other kernel calls.
void add_unrolling(const ProgramText& text, const SourceFunction& kernel,
                   ProblemDefinition& problem);

/// `threads` is an expression of the most threads per block that any launch has.
void add_launch_bounds(const ProgramText& text, const SourceFunction& kernel,
                       const std::string& threads, ProblemDefinition& problem);

}  // namespace hiptune::record
