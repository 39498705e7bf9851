// Runs a launcher's searches, and stores what they find.
#pragma once

#include <atomic>

#include "launcher/background_queue.hpp"
#include "launcher/evidence_store.hpp"
#include "launcher/search_lock.hpp"
#include "launcher/snapshot.hpp"

namespace hiptune {

struct SearchJob {
  /// See ConcreteCall for these three.
  Record record;
  CallClass call_class;
  Options options;
  std::optional<Assignment> baseline;
};

/// Any thread may use it. The setup and the store must outlive it.
class CallSearcher {
 public:
  /// `on_change` is called whenever calls may need another configuration.
  CallSearcher(const LauncherSetup& setup, EvidenceStore& store, std::function<void()> on_change)
      : setup_(setup), store_(store), on_change_(std::move(on_change)) {}

  /// Searches that shared a GPU would spoil each other's times.
  std::unique_ptr<SearchLock> lock_searches(const Options& options);
  /// The caller must hold the search lock. A search that is cut short resumes with the next such
  /// call.
  Results search(Snapshot& snapshot, const SearchJob& job);

  /// Returns false where the key has had its search, or must wait for room.
  bool wants_in_background(const CallClass& call);
  void search_in_background(std::shared_ptr<Snapshot> snapshot, SearchJob job);
  void wait_for_background() { queue_.wait_until_empty(); }

  /// Returns nothing unless this launcher has searched for the key, and else why that failed, if
  /// it did.
  std::optional<std::string> outcome_for(const CallClass& call);

 private:
  Results vote(Snapshot& snapshot, const SearchJob& job, const SeriesContext& series) const;
  void store(const Results& results, const SearchJob& job);
  void set_outcome(const CallClass& call, std::string failure);

  const LauncherSetup& setup_;
  EvidenceStore& store_;
  std::function<void()> on_change_;
  std::timed_mutex turn_mutex_;
  /// The search lock guards these. A kind of call has one once a search has found it a winner.
  std::map<std::string, std::shared_ptr<CodeHistory>> histories_;
  std::mutex mutex_;
  std::set<std::string> queued_;
  std::map<std::string, std::string> outcomes_;
  /// Comes last, so that its searches end before all that they use.
  BackgroundQueue queue_;
};

/// Returns the message for a search without a winner.
std::string no_winner_message(const Results& results);

}  // namespace hiptune
