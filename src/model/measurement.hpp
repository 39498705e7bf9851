// What a measuring worker is given, and what it answers.
#pragma once

#include <functional>

#include <optional>
#include <string>
#include <vector>

#include "hiptune/options.hpp"
#include "hiptune/timing_method.hpp"
#include "hiptune/verification.hpp"
#include "model/data_sets.hpp"
#include "model/program.hpp"

namespace hiptune {

/// All that stays the same from one configuration to the next.
struct EvaluatorSetup {
  int device = 0;
  Target target;
  TimingMethod method;
  /// These kernels fill, compare, flush and gate.
  Program utilities;
  std::optional<Program> reference;
  /// The first is the size that is timed.
  std::vector<TestCase> cases;
  bool untimed = false;
  /// The baseline stands in for a missing reference, and judges wider integers beside a callback.
  bool reference_is_baseline = false;
  /// Set where the data is a snapshot of a call, which may be degenerate through no one's fault.
  bool is_of_call = false;
  std::uint64_t data_seed = 0;
  /// The reference has brought a worker down on these.
  DroppedSets dropped;
  EnergyOf energy = EnergyOf::none;
  /// Set for a problem with an ExternalCompiler, whose inouts may be inputs.
  bool is_external = false;
  /// Workers that share a device take turns by a lock on this file.
  std::string turn_file = {};

  /// In a vote, a baseline that fails gives way to the next.
  bool is_of_vote() const { return is_external && reference_is_baseline; }
};

struct Candidate {
  Program program;
  Workloads workloads;
};

/// The checks that a candidate gets beyond those on the usual data.
enum class Audit { none, without_wider_data, whole };
/// A search always audits a candidate that takes the lead. `affordable` adds others while audits
/// have cost little.
enum class AuditWhen { leading, affordable, always };

struct Measurement {
  Status status = Status::ok;
  std::string message;
  std::optional<Timing> timing;
  /// Holds what the worker printed, if it died.
  std::string log;
  bool audited = false;
  /// Set if it failed on wider data and passed all else. It then still has its timing.
  bool fails_only_on_wider_data = false;
  /// The final round fills this in.
  Verification verification;
};

/// What the device is about to do. If the worker is not heard of again, this is to blame.
struct Step {
  /// Empty while the reference runs.
  std::optional<std::size_t> candidate;
  std::size_t test_case = 0;
  /// The step may take this many launch timeouts.
  int launches = 1;
  DataSet data = DataSet::usual;
  /// A candidate that was timed before this step has its timing here.
  std::optional<Timing> timing;
};

/// What a worker asks of the coordinator in the middle of its work.
struct HostRequest {
  enum class Kind {
    /// Runs the problem's DeviceCallback, and answers with what that says.
    run_callback,
    /// Puts the call's content into the buffer on loan that has this name.
    refill,
    // For these, the name is the handle of shared memory.
    read,
    write
  };

  Kind kind = Kind::run_callback;
  std::string name = {};
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  /// What is to be written. The answer comes back in this too.
  std::string content = {};
};
using CallBack = std::function<std::string(const HostRequest&)>;

}  // namespace hiptune
