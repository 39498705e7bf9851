// The T1 format of Kernel Tuner and KTT. docs/other-tuners.md says how it is understood.
#pragma once

#include "problem/json_place.hpp"
#include "problem/problem.hpp"

namespace hiptune {

inline bool is_t1(const JsonPlace& file) {
  return file.find("ConfigurationSpace") || file.find("KernelSpecification");
}

ProblemRules read_t1_space(const JsonPlace& file, const Path& path);
void read_t1_kernel(const JsonPlace& file, const Path& folder, ProblemRules& problem);

}  // namespace hiptune
