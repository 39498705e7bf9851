// A copy of one call's buffers, on which workers search and check without touching the originals.
#pragma once

#include "engine/search_run.hpp"
#include "engine/single_check.hpp"
#include "launcher/call.hpp"

namespace hiptune {

/// Returns the content of each buffer that is read and that `is_wanted`. It waits for the stream.
std::map<std::string, Data> host_copies_of(const ConcreteCall& call,
                                           const std::function<bool(const Argument&)>& is_wanted);

/// Says which functions of the user's may judge results.
enum class Functions {
  none,
  /// A reference on the host may, which needs nothing of the call once it has returned.
  on_host,
  all
};

/// The copies that a check needs do not fit the device's free memory.
class NoRoomForCopies : public Error {
 public:
  using Error::Error;
};

class Snapshot {
 public:
  /// With `Functions::on_host` it may outlive the call. The setup must outlive it.
  /// Throws NoRoomForCopies.
  Snapshot(const LauncherSetup& setup, const ConcreteCall& call, Functions functions,
           SessionOptions session);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() = default;

  SingleCheck check(const Assignment& parameters, Judges judges);
  /// The options must have the call's sizes and scalars.
  Results search(Options options, Judges judges, SeriesContext series);

 private:
  void copy_on_device(const ConcreteCall& call);
  bool is_lent(const CallLayout::Buffer& buffer) const;
  void require_room(const LauncherSetup& setup, const ConcreteCall& call) const;
  void add_reference(const LauncherSetup& setup, const ConcreteCall& call);

  ValidatedProblem problem_;
  Options options_;
  Target target_;
  std::map<std::string, SharedMemory> memory_;
  std::map<std::string, SharedMemory> reference_copies_;
  bool reference_has_run_ = false;
  /// Last, so that the worker has closed the shared memory before that is freed.
  std::optional<WarmSessions::Lease> lease_;
};

inline Judges judged_by(const std::optional<Assignment>& baseline) {
  return baseline ? Judges{.baselines = {*baseline}} : Judges{};
}

/// Returns whether a check of one call has no reference but the baseline.
bool checks_against_baseline(const ValidatedProblem& problem, Functions functions);

}  // namespace hiptune
