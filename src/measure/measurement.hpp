// What a measuring worker is given, and what it answers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/compiler.hpp"
#include "problem/target.hpp"
#include "problem/workload.hpp"
#include "results/timing_method.hpp"

namespace hiptune {

/// All that stays the same from one configuration to the next.
struct BenchSetup {
  int device = 0;
  Target target;
  TimingMethod method;
  Program toolkit;
  std::optional<Program> reference;
  /// The first is the size that is timed.
  std::vector<TestCase> cases;
  bool untimed = false;
};

struct Candidate {
  Program program;
  Workloads workloads;
};

struct Measurement {
  Status status = Status::ok;
  std::string message;
  std::optional<Timing> timing;
  /// What the worker printed, if it died.
  std::string log;
};

/// What the device is about to do. If the worker is not heard of again, this is to blame.
struct Step {
  /// Empty for the reference.
  std::optional<std::size_t> candidate;
  std::size_t test_case = 0;
  /// How many launch timeouts it may take.
  int launches = 1;
};

}  // namespace hiptune
