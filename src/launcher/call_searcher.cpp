#include "launcher/call_searcher.hpp"

#include <fmt/format.h>

#include "launcher/vote.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

void remove_journal(const std::optional<Path>& name) {
  if (!name) return;
  std::error_code gone;
  for (const auto& file : std::filesystem::directory_iterator(name->parent_path(), gone)) {
    if (file.path().string().starts_with(name->string())) std::filesystem::remove(file, gone);
  }
}

}  // namespace

std::string no_winner_message(const Results& results) {
  const std::vector<Trial>& trials = results.trials;
  const auto ran = std::ranges::find_if(
      trials, [](const Trial& trial) { return trial.status != Status::pruned; });
  const Trial& example = ran != trials.end() ? *ran : trials.at(0);
  return std::string(trimmed(fmt::format(
      "{}: none of {} configurations passed. {}{}\n{}", results.run.name, trials.size(),
      example.parameters.empty() ? ""
                                 : fmt::format("For example, {}: ", describe(example.parameters)),
      example.message, example.log)));
}

std::unique_ptr<SearchLock> CallSearcher::lock_searches(const Options& options) {
  return std::make_unique<SearchLock>(turn_mutex_, setup_.cache_file("-search"), options);
}

Results CallSearcher::vote(Snapshot& snapshot, const SearchJob& job,
                           const SeriesContext& series) const {
  const Instance instance(setup_.problem, job.options, job.record.device);
  Results results = search_by_vote(snapshot, instance, job.options, series);
  ObserverList(job.options.observers).on_finish(results);
  return results;
}

Results CallSearcher::search(Snapshot& snapshot, const SearchJob& job) {
  // An external compiler keeps its own code, which is most of what a journal would save.
  const std::optional<Path> journal =
      setup_.problem.host.compiler
          ? std::nullopt
          : setup_.cache_file('-' + content_hash(job.call_class.identity()));
  const EvidenceStore::Index known = store_.index();
  std::shared_ptr<CodeHistory>& history = histories_[job.call_class.device + job.call_class.kind];
  SeriesContext series{.optional_journal = journal,
                       .history = history ? history : std::make_shared<CodeHistory>(),
                       .is_follow_up = history != nullptr};
  for (const auto& database : known->databases()) {
    if (!known->is_shipped(*database) && !job.options.without_priors)
      series.databases.push_back(database.get());
  }
  Results results;
  try {
    results = setup_.problem.is_judged_by_vote()
                  ? vote(snapshot, job, series)
                  : snapshot.search(job.options, judged_by(job.baseline), series);
  } catch (const Error&) {
    remove_journal(journal);
    throw;
  }
  // What has had no final round must not pass for a winner in later processes.
  if (results.stop_reason == StopReason::interrupted) throw Interrupted();
  remove_journal(journal);
  Evidence& evidence = results.run.evidence;
  evidence.overlaps = job.record.evidence.overlaps;
  evidence.alignment = job.record.evidence.alignment;
  evidence.is_fallback = job.record.evidence.is_fallback;
  if (setup_.problem.host.compiler) {
    // Whoever calls such a kernel has written no problem, and wants to hear only of its faults.
    results.warnings = evidence.warnings;
    if (const auto faults = faults_warning(results)) results.warnings.push_back(*faults);
  }
  if (evidence.wrote_nothing) return results;
  if (results.winner()) history = series.history;
  store(results, job);
  return results;
}

void CallSearcher::store(const Results& results, const SearchJob& job) {
  Record record = results.winner() ? record_of(results) : job.record;
  if (results.winner()) {
    // A problem that states its results is searched on its own data, which is not this call.
    if (setup_.problem.states_results()) {
      record.scalars = job.record.scalars;
      record.evidence.judge = Judge::none;
    }
    store_.add_record(record);
    set_outcome(job.call_class, {});
  } else {
    record.evidence = results.run.evidence;
    record.evidence.blames_call = job.record.evidence.blames_call;
    for (const Trial& trial : results.trials) add_verdict(trial, record);
    if (!record.failures.empty()) store_.add_check(record);
  }
  on_change_();
}

void CallSearcher::set_outcome(const CallClass& call, std::string failure) {
  const std::scoped_lock lock(mutex_);
  outcomes_[call.device + call.key] = std::move(failure);
}

std::optional<std::string> CallSearcher::outcome_for(const CallClass& call) {
  const std::scoped_lock lock(mutex_);
  const auto found = outcomes_.find(call.device + call.key);
  return found == outcomes_.end() ? std::nullopt : std::optional(found->second);
}

bool CallSearcher::wants_in_background(const CallClass& call) {
  const std::scoped_lock lock(mutex_);
  return queue_.has_room() && queued_.insert(call.device + call.key).second;
}

void CallSearcher::search_in_background(std::shared_ptr<Snapshot> snapshot, SearchJob job) {
  queue_.add(
      [this, snapshot = std::move(snapshot),
       job = std::move(job)](const std::stop_token& stop) mutable {
        try {
          job.options.stop = stop;
          const std::unique_ptr<SearchLock> lock = lock_searches(job.options);
          const EvidenceIndex::Entries tuned = store_.index()->tuned_for(job.call_class, {});
          if (tuned.empty()) {
            const Results results = search(*snapshot, job);
            if (!results.winner()) set_outcome(job.call_class, no_winner_message(results));
          }
        } catch (const std::exception& error) {
          set_outcome(job.call_class, error.what());
        } catch (...) {
          set_outcome(job.call_class, "a function of the application's failed");
        }
      },
      on_change_);
}

}  // namespace hiptune
