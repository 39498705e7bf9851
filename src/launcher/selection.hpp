// Finds the best configuration that has passed for one call, and gets the evidence where there is
// none.
#pragma once

#include "launcher/contenders.hpp"
#include "launcher/planner.hpp"

namespace hiptune {

/// Serves one call. The planner and the call must outlive it.
class Selection {
 public:
  /// `obstacle` says why no check can be made, if none can.
  Selection(Planner& planner, const ConcreteCall& call, std::string obstacle = {});

  /// Throws Error where no configuration is right for the call.
  Decision decide();
  Results tune(Options options, const SessionOptions& session);
  /// Returns the warnings of its search, if it made one.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  using Standing = EvidenceIndex::Standing;

  Decision select();
  bool launches_nothing() const;
  EvidenceIndex::Entries tuned_records();
  EvidenceIndex::Entries other_records() const;
  bool has_short_array();

  const std::optional<Assignment>& judge();
  Demand demand_for(const Assignment& parameters);
  EvidenceIndex::Finding find(const Assignment& parameters);

  Snapshot& snapshot();
  SearchJob search_job(Options options, bool is_fallback);
  bool search(bool is_fallback);
  void start_background_search();
  std::optional<SingleCheck> run_check(const Contender& contender);

  // Each of these returns whether there is a decision now.
  bool try_rows(const EvidenceIndex::Entries& records, bool are_tuned);
  bool consider(const Contender& contender);
  bool check(const Contender& contender, bool has_failed_before);
  bool try_last_resorts();
  bool accept_on_usual_data();
  bool accept(const Contender& contender, const Evidence& evidence, Decision decision);
  bool accept_for_idle_call(const Contender& contender, const Evidence& evidence);
  std::optional<Assignment> baseline_without_check();
  Decision unchecked_baseline();

  void store(const SingleCheck& check);
  std::string idle_call_name();
  LaunchChoice choice_of(const Contender& contender) const;

  Planner& planner_;
  const LauncherSetup& setup_;
  const ConcreteCall& call_;
  std::string obstacle_;
  bool may_check_;
  Functions functions_;
  /// Contenders point into every index that this has seen.
  std::vector<EvidenceStore::Index> indices_;
  Contenders contenders_;
  std::optional<std::optional<Assignment>> judge_;
  std::unique_ptr<SearchLock> check_lock_;
  std::unique_ptr<Snapshot> snapshot_;

  std::set<std::string> considered_;
  int checks_ = 0;
  /// Set once two configurations have disagreed on the call, which no further check can settle.
  bool needs_vote_ = false;
  /// The contenders skipped for a stored failure, and those that have failed only on wider
  /// data just now.
  std::vector<Contender> failed_before_;
  std::vector<std::pair<Contender, SingleCheck>> narrow_passes_;
  std::string first_failure_;
  std::vector<std::string> warnings_;
  std::optional<Decision> decision_;
};

}  // namespace hiptune
