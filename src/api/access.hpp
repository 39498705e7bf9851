#pragma once

#include "cli/request.hpp"

namespace hiptune {

struct ProblemAccess {
  static ProblemRules rules_of(const Problem& problem) {
    return read_problem(
        {problem.json_, problem.path_, problem.built_in_ ? Storage::embedded : Storage::disk},
        problem.host_);
  }
};

inline HostTuner host_tuner(const Tuner& tuner) {
  return {tuner.name, tuner.description, tuner.flags,
          [make = tuner.make](const Tuner::Given& given) {
            return ProblemAccess::rules_of(make(given));
          }};
}

}  // namespace hiptune
