// The right results at one size, on every set of data.
#pragma once

#include <set>

#include "measure/noise.hpp"
#include "model/measurement.hpp"

namespace hiptune {

/// What the answer keys of all sizes share.
struct CheckContext {
  UtilityKernels& utilities;
  const EvaluatorSetup& setup;
  std::function<void(const Step&)> announce;
  CallBack call_back = {};
};

/// A callback has raised an error of its own, which leaves the worker as good as before.
class CallbackFailure : public Error {
 public:
  using Error::Error;
};

/// Runs the reference on a set when its answers are first needed, and measures its noise there when
/// a kernel first misses them. Most runs thus never pay for the second.
class AnswerKey {
 public:
  /// Learns the answers for the usual data. Throws Error where the reference misbehaves on it.
  AnswerKey(const CheckContext& context, std::size_t test_case);
  AnswerKey(const AnswerKey&) = delete;
  AnswerKey& operator=(const AnswerKey&) = delete;

  BufferSet& buffers() { return buffers_; }
  const Answers& usual() const { return sheets_.at(DataSet::usual).answers; }
  /// Says for each set that cannot be used at this size why that is.
  const DroppedSets& dropped() const { return dropped_; }

  /// Loads a set and returns its answers, or null where it cannot be used. This may run the
  /// reference, so it comes before a kernel is bound.
  const Answers* load(DataSet set);
  /// Returns whether the next load() of this set runs the reference again, which overwrites
  /// results.
  bool must_recall(DataSet set) const;
  /// Loads the fresh data, if there is any, and returns its answers or else null.
  const Answers* fresh_answers();
  /// Returns whether the reference changes no result, on the usual data or on fresh data.
  bool writes_nothing();
  /// Widens the loaded set's tolerances by the reference's noise, and leaves the results as they
  /// are. Returns false where that was done before. It may drop the set.
  bool calibrate(DataSet set);
  /// Fits the tolerances to the arithmetic of the program that is judged next.
  void allow_for(const Program& program);
  /// Runs the problem's DeviceCallback on the buffers as they are, and returns what that says.
  std::string call_back();
  /// Returns false once a stray write has hit the copies that checks rely on.
  bool intact();

 private:
  struct Sheet {
    Answers answers;
    std::optional<Noises> noises;
  };

  const TestCase& test() const { return context_.setup.cases[test_case_]; }
  bool has_reference() const {
    return test().calls_reference_back() ||
           (context_.setup.reference && !test().reference.launches.empty());
  }
  void run_reference(DataSet set, bool from_the_start);
  void note_written(DataSet set, std::set<GuardedBuffer*>& written);
  void find_inputs();
  bool ignores_content_of(const std::vector<GuardedBuffer*>& varied);
  void find_outputs();
  void learn_usual();
  bool baseline_is_right();
  bool poison_integer_outputs();
  void keep_answers(DataSet set);
  std::optional<std::string> learn(DataSet set);
  void make_room(bool takes_all = false);
  void recall(DataSet set);
  void measure_noise(DataSet set);
  void set_error_bounds(DataSet set);

  const CheckContext& context_;
  std::size_t test_case_;
  BufferSet buffers_;
  std::map<DataSet, Sheet> sheets_;
  DroppedSets dropped_;
  std::optional<bool> baseline_is_right_;
  double coarse_rounding_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace hiptune
