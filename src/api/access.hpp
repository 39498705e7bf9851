#pragma once

#include "hiptune/hiptune.hpp"
#include "problem/problem_file.hpp"

namespace hiptune {

struct ProblemAccess {
  static ProblemRules rules_of(const Problem& problem) {
    return read_problem(
        {problem.json_, problem.path_, problem.built_in_ ? Storage::embedded : Storage::disk},
        problem.host_);
  }
};

}  // namespace hiptune
