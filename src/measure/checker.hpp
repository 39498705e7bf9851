// Decides whether a configuration is right.
#pragma once

#include "measure/answer_key.hpp"

namespace hiptune {

/// A candidate that is on the device.
struct LoadedCandidate {
  /// Its place in the request.
  std::size_t index;
  const Candidate* candidate;
  LoadedProgram program;
  std::vector<double> samples;
  std::optional<Timing> timing;
};

/// Every method that judges returns a Measurement that has no timing.
class Checker {
 public:
  /// Makes the data and runs the reference.
  explicit Checker(CheckContext context);
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;

  /// Returns the buffers of the tuned size.
  BufferSet& buffers() { return keys_[0]->buffers(); }
  AnswerKey& tuned_key() { return *keys_[0]; }

  /// Runs it once at every size, on the usual data. Every row gets this.
  Measurement check(const LoadedCandidate& loaded);
  /// Returns how long the host waited for the latest launches at the tuned size.
  double last_run_ms() const { return last_run_ms_; }
  /// Runs it at every size on fresh data, over leftovers, and on wider data.
  Measurement audit(const LoadedCandidate& loaded, Audit depth);

  /// Loads the data for timed launches, and returns the set. That is the usual one where the fresh
  /// one is wanted and cannot be had.
  DataSet load_for_timing(DataSet wanted);
  /// Judges what a timed sample left behind, after running the launches that are not timed.
  Measurement check_timed(const LoadedCandidate& loaded, DataSet set);

  /// Describes the checks, and the accuracy of the candidate, which must be right.
  Verification describe(const LoadedCandidate& loaded, Audit depth);

 private:
  const Answers& usual_answers() const { return keys_[0]->usual(); }

  struct Attempt {
    std::size_t test_case = 0;
    DataSet set = DataSet::usual;
    Leftovers leftovers = Leftovers::poison;
  };

  std::optional<Violation> run(const LoadedCandidate& loaded, const Attempt& attempt);
  std::optional<Violation> judge(const LoadedCandidate& loaded, const Attempt& attempt,
                                 const Answers& answers);
  bool repair(std::size_t test_case);
  Measurement try_once(const LoadedCandidate& loaded, const Attempt& attempt);
  Measurement verdict_on(const Violation& violation, const Attempt& attempt,
                         std::string_view circumstance) const;

  CheckContext context_;
  double last_run_ms_ = 0;
  /// There is one for each size.
  std::vector<std::unique_ptr<AnswerKey>> keys_;
};

/// Returns a number of launch timeouts. A library takes seconds to load its kernels at first use.
inline int timeouts_for_first_use(const Candidate& candidate) {
  return candidate.program.blas ? 30 : 1;
}

}  // namespace hiptune
