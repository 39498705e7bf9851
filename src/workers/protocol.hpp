// What the coordinator and its workers say to each other.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/measurement.hpp"
#include "support/trace.hpp"

namespace hiptune {

/// A worker finds its socket on this descriptor.
inline constexpr int kWorkerSocket = 3;

/// A worker sends this first, without being asked.
struct Hello {
  std::vector<Target> devices;
  std::string compiler;
};

/// Answers an EvaluatorSetup, once the reference has run.
struct SetupReply {
  std::optional<Timing> reference;
  std::vector<std::string> warnings;
  bool reference_writes_nothing = false;
  std::uint64_t elements_written = 0;
};

/// Asks a measuring worker to free the device memory of its last setup.
struct Teardown {
  /// The worker then sends it back once the memory is free.
  bool wants_reply = false;
};

struct MeasureRequest {
  enum class Kind {
    /// Checks and times one candidate, as in the search.
    single,
    /// Checks and audits one candidate, for a launcher.
    check,
    /// Checks several candidates and times them side by side, as in the final round.
    race,
    /// Times a copy within the device, and has no candidate.
    copy
  };

  Kind kind = Kind::single;
  std::vector<Candidate> candidates;
  /// The best time so far decides how many samples a single candidate gets.
  std::optional<double> best_ms;
  std::uint64_t copy_bytes = 0;
  /// There is one for each candidate.
  std::vector<Audit> audits;
  double race_seconds = 0;
  AuditWhen audit_when = AuditWhen::affordable;
};

struct MeasureReply {
  /// There is one entry per candidate. Where one brought the worker down, the others are empty.
  std::vector<std::optional<Measurement>> measurements;
  /// A copy's rate in GB/s. Where it is empty, `copy_failure` says why.
  std::optional<double> copy_rate;
  std::string copy_failure;
};

/// Takes the place of any reply.
struct Failure {
  enum class Cause { tool, input, launch_refused, device_lost };
  Cause cause = Cause::tool;
  std::string message;
};

/// Other messages name a buffer's content by its hash. This brings it first, and has no reply.
struct DataDelivery {
  Data data;
  /// The worker may drop the contents that have these hashes.
  std::vector<std::string> forget;
};

/// Returns every Data in a request, for the coordinator to deliver and the worker to fill in.
std::vector<Data*> data_in(EvaluatorSetup& setup);
std::vector<Data*> data_in(MeasureRequest& request);

using Body =
    std::variant<Hello, CompileRequest, CompileResult, EvaluatorSetup, SetupReply, Teardown,
                 MeasureRequest, Step, MeasureReply, Failure, DataDelivery, HostRequest>;

struct Message {
  Body body;
  /// A worker's spans for the trace travel with its next message.
  std::vector<Span> spans;
};

std::string encode(const Message& message);
/// Throws Error for bytes that encode() did not make.
Message decode(std::string_view bytes);

}  // namespace hiptune
