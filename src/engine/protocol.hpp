// What the coordinator and its workers say to each other.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "measure/measurement.hpp"
#include "support/trace.hpp"

namespace hiptune {

/// The descriptor on which a worker finds its socket.
inline constexpr int kWorkerSocket = 3;

/// A worker's first words.
struct Hello {
  std::vector<Target> devices;
  std::string compiler;
};

/// Answers BenchSetup.
struct Prepared {
  std::optional<Timing> reference;
};

/// One candidate is measured as in the search; a race times several side by side.
struct Measure {
  std::vector<Candidate> candidates;
  bool race = false;
  std::optional<double> best_ms;
  /// Asks for the rate of a copy of this size too.
  std::uint64_t copy_bytes = 0;
};

struct Measured {
  /// One for each candidate. Where one brought the worker down, the others have none.
  std::vector<std::optional<Measurement>> measurements;
  std::optional<double> copy_rate;
};

/// Takes the place of any answer.
struct Failure {
  enum class Cause { tool, input, launch_refused, device_lost };
  Cause cause = Cause::tool;
  std::string message;
};

/// Other messages name a buffer's content by its hash. This one brings it first, and has no answer.
struct Supply {
  Data data;
  /// The hashes of what the worker need keep no longer.
  std::vector<std::string> forget;
};

/// Every Data in a request, for the one side to supply and the other to fill in.
std::vector<Data*> data_in(BenchSetup& setup);
std::vector<Data*> data_in(Measure& request);

using Body = std::variant<Hello, CompileRequest, CompileResult, BenchSetup, Prepared, Measure, Step,
                          Measured, Failure, Supply>;

struct Message {
  Body body;
  std::vector<Span> spans;
};

std::string encode(const Message& message);
/// Throws Error for bytes that encode() did not make.
Message decode(std::string_view bytes);

}  // namespace hiptune
