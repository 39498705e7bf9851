// What a launcher's calls share on their way to a configuration.
#pragma once

#include "launcher/call_searcher.hpp"
#include "launcher/compiled_choice.hpp"

namespace hiptune {

/// A configuration for all calls of one shape. Its program is null where there is nothing to
/// launch.
struct Plan {
  LaunchChoice choice;
  CompiledChoice compiled;
};

struct Decision {
  enum class Validity { lasting, while_capturing, this_call };

  const Plan* plan = nullptr;
  Validity validity = Validity::lasting;
  /// The plan serves the calls of this shape and layout that the pass covers with these ranges.
  CallClass passed = {};
  std::vector<SizeRange> ranges = {};
};

/// Any thread may use it. The setup must outlive it.
class Planner {
 public:
  Planner(const LauncherSetup& setup, bool on_gpu);

  /// Throws Error where no configuration is right for the call.
  Decision decide(const ConcreteCall& call);
  Results tune(const ConcreteCall& call, Options options, const SessionOptions& session);

  /// A decision holds only until this changes.
  std::uint64_t epoch() const { return epoch_.load(std::memory_order_acquire); }
  std::size_t checks() const { return checks_; }
  void wait_for_searches() { searcher_.wait_for_background(); }

 private:
  friend class Selection;

  /// The result lives as long as the planner, since callers and captured graphs refer to it.
  const Plan* keep(const ConcreteCall& call, Plan&& plan);
  void warn_once(const std::vector<std::string>& warnings);

  // A call on which the reference writes nothing leaves no evidence, but need not be checked again.
  const Plan* plan_for_idle_call(const std::string& name);
  void note_idle_call(const std::string& name, const Plan* plan);
  /// Returns false where the configuration has hung or could not be launched on such a call.
  bool is_worth_a_check(const std::string& name, bool has_just_failed = false);

  const LauncherSetup& setup_;
  EvidenceStore store_;
  std::shared_ptr<Programs> programs_ = std::make_shared<Programs>();
  std::atomic<std::uint64_t> epoch_ = 0;
  std::atomic<std::size_t> checks_ = 0;
  std::timed_mutex check_mutex_;
  /// Guards the next four.
  std::mutex mutex_;
  std::map<std::string, Plan> plans_;
  std::map<std::string, const Plan*> idle_calls_;
  std::set<std::string> unlaunchable_;
  std::set<std::string> warned_;
  /// Comes last, so that its searches end before all that they use.
  CallSearcher searcher_;
};

}  // namespace hiptune
