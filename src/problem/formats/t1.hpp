// The T1 format of Kernel Tuner and KTT. docs/other-tuners.md says how it is understood.
#pragma once

#include "expression/json_place.hpp"
#include "hiptune/problem_definition.hpp"

namespace hiptune {

inline bool is_t1(const JsonPlace& file) {
  return file.find("ConfigurationSpace") || file.find("KernelSpecification");
}

/// Throws InputError for a fault in the space. A fault in the kernel's part goes in the origin's
/// `kernel_fault`, since the space is of use without it.
ProblemDefinition read_t1(const JsonPlace& file, const std::filesystem::path& path);

}  // namespace hiptune
