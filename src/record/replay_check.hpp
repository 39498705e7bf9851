// Finds out whether the source, compiled anew, gives what the program's own kernel gave.
#pragma once

#include "hiptune/session.hpp"

namespace hiptune::record {

class ReplayCheck {
 public:
  /// `source` says how the kernel is compiled, and has no arguments or parameters.
  ReplayCheck(Session& session, ProblemDefinition source, bool has_atomics,
              std::stop_token stop = {})
      : session_(session),
        source_(std::move(source)),
        has_atomics_(has_atomics),
        stop_(std::move(stop)) {}

  /// Gives the call the strictest comparison that it passes. Throws Error with what differs.
  void settle(OtherCall& call) const;
  /// Asks for equal results of all calls at once, which is quicker and mostly holds.
  bool settle_exactly(std::vector<OtherCall>& calls) const;
  /// Returns what differs, if anything does.
  std::optional<std::string> difference(const std::vector<OtherCall>& calls,
                                        double* largest_error = nullptr) const;
  double longest_seconds() const { return longest_seconds_; }

 private:
  void find_output(OtherCall& call) const;

  Session& session_;
  ProblemDefinition source_;
  bool has_atomics_;
  std::stop_token stop_;
  mutable double longest_seconds_ = 0;
};

/// Returns the problem whose timed call is the first.
ProblemDefinition with_calls(ProblemDefinition problem, const std::vector<OtherCall>& calls);

/// Allows this relative error in each result that is not of integers.
void allow(OtherCall& call, double relative, bool any_order = false);

}  // namespace hiptune::record
