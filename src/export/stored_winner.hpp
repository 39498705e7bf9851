// Says whether a winner that was stored still holds for a problem as it is now.
#pragma once

#include "database/record.hpp"
#include "engine/session_state.hpp"
#include "problem/validated_problem.hpp"

namespace hiptune {

/// Where and under what a configuration has passed.
struct StoredPass {
  const Evidence& evidence;
  const std::string& source_hash;
  const Precision& precision;
  const Assignment& sizes;
  const Target& target;
};

class StoredWinners {
 public:
  explicit StoredWinners(SessionOptions options) : options_(std::move(options)) {}

  /// A pass under another definition, or under an unknown one, is repeated on a device of its kind.
  /// Throws InputError where the configuration does not hold. Returns a warning, if any.
  std::optional<std::string> require_valid(const ValidatedProblem& problem, const StoredPass& pass,
                                           const Assignment& parameters);

 private:
  /// Returns null where this machine has no such device.
  SessionState* session_for(const Target& target);

  SessionOptions options_;
  std::map<Backend, std::unique_ptr<SessionState>> sessions_;
};

}  // namespace hiptune
