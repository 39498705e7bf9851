// One search, from its plan to its results, as a machine that is stepped and never blocks for long.
#pragma once

#include "engine/final_round.hpp"
#include "engine/observer_list.hpp"
#include "engine/session_state.hpp"
#include "results/journal.hpp"

namespace hiptune {

/// What a run of a sweep or of `tune all` knows of the runs before it.
struct SeriesContext {
  /// Sets the run's series apart from the others, as in "BLOCKED=1".
  std::string variant;
  /// Results of the same problem at other sizes.
  std::vector<const Results*> earlier_sizes;
  /// All results of the series so far, which a problem may inherit winners from.
  std::span<const Results> finished;
  /// See SearchOptions for this and `is_one_of_many`.
  std::optional<double> default_seconds;
  /// An earlier attempt at the series finished this run with these results.
  std::optional<Results> stored;
  bool is_one_of_many = false;
  double weight = 1;
  /// Where there are any, only these configurations are tried. They must be valid and untried.
  std::vector<Assignment> only;
  /// The run carries on from a finished one, which had these rows.
  std::vector<Trial> extends;
  /// A run without an output resumes from the journal beside this name, as far as that works.
  std::optional<Path> optional_journal;
  /// The model starts from these as from those of the options.
  std::vector<const Database*> databases;
  /// Searches of one problem at many sizes share this.
  std::shared_ptr<CodeHistory> history;
  /// See SearchOptions.
  bool is_follow_up = false;
  /// Set if other searches use the cores and the device while this one waits.
  bool is_overlapped = false;
};

struct RunSetup {
  std::shared_ptr<const Instance> instance;
  Options options;
  /// Without devices, configurations are only compiled.
  std::vector<DeviceWorker*> devices;
  /// Set if configurations run under the sanitizer, and are not timed.
  bool sanitize = false;
  /// The data and the right results come from this instance, if there is one.
  std::shared_ptr<const Instance> judge;
  SeriesContext series;
  /// The time limit counts from here.
  Clock::time_point start = Clock::now();
};

class SearchRun {
 public:
  /// Resumes from a journal if there is one, and gives the workers their first jobs.
  SearchRun(std::shared_ptr<SessionState> session, RunSetup setup);
  SearchRun(const SearchRun&) = delete;
  SearchRun& operator=(const SearchRun&) = delete;
  ~SearchRun();

  // hiptune::Search documents these.
  bool poll(double seconds);
  void cancel();
  const Results& results() const { return results_; }
  Results finish();

 private:
  enum class Phase { searching, final_round, over };

  const Instance& instance() const { return *setup_.instance; }
  RunInfo describe_run(const CompilerChoice& choice) const;
  bool take_over_stored_results();
  void resume();
  void resume_if_possible();
  void begin();
  void add_what_is_known();
  void step(double seconds);
  void end_search(StopReason reason);
  void summarise();
  void end();
  template <class Work>
  void saving_on_failure(const Work& work);

  SessionState::Claim session_;
  RunSetup setup_;
  bool times_;
  SearchOptions search_options_;
  SearchPlan plan_;
  Pipeline pipeline_;
  /// The session's trace also holds the seconds of earlier searches.
  SecondsByActivity earlier_seconds_;
  std::vector<const Database*> databases_;
  std::shared_ptr<CodeHistory> history_ = setup_.series.history;
  Fingerprint fingerprint_;
  std::optional<Journal> journal_;
  ObserverList observers_;
  Results results_;
  std::optional<TrialRecorder> recorder_;
  std::unique_ptr<Strategy> strategy_;
  std::optional<Scheduler> scheduler_;
  std::optional<FinalRoundRunner> final_round_;
  Phase phase_ = Phase::searching;
};

/// Makes the problem concrete for the session's device, and starts to tune it.
std::unique_ptr<SearchRun> start_tuning(const std::shared_ptr<SessionState>& session,
                                        const ValidatedProblem& problem, Options options,
                                        SeriesContext series = {});

std::vector<DeviceWorker*> pointers_to(const DeviceWorkers& workers);

}  // namespace hiptune
