#include "sweep/overlapped_series.hpp"

#include <condition_variable>
#include <thread>

#include "engine/metrics.hpp"
#include "measure/evaluator.hpp"
#include "sweep/event_queue.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kWorkersPerSearch = 4;
constexpr std::size_t kMostSearches = 6;

/// A search is often not compiling, so unless the user has set their number, there are more workers
/// than cores.
std::size_t all_workers(const SessionState& session) {
  return session.options().compile_workers.value_or(3 * session.cluster().cores(0) / 2);
}

std::size_t searches_at_once(const SessionState& session) {
  return std::min(all_workers(session) / kWorkersPerSearch, kMostSearches);
}

/// Further data can take three times a search's own memory again.
bool is_small(const Job& job, const Target& target) {
  const double most_bytes = static_cast<double>(target.memory_bytes) / (8.0 * kMostSearches);
  try {
    const Instance instance = outline_of(job, target);
    return footprint({.target = target,
                      .method = job.options.timing,
                      .cases = instance.test_case_outlines()}) <= most_bytes;
  } catch (const InputError&) {
    // The job will fail for the same reason, and take no memory.
    return true;
  }
}

class OverlappedSeries {
 public:
  OverlappedSeries(const std::shared_ptr<SessionState>& session, std::span<const Job> jobs,
                   const JobRunner& run)
      : session_(session), jobs_(jobs), run_(run), entries_(jobs.size()) {}
  OverlappedSeries(const OverlappedSeries&) = delete;
  OverlappedSeries& operator=(const OverlappedSeries&) = delete;
  ~OverlappedSeries() { stop_.request_stop(); }

  /// The first job runs alone, since all others start from what it has learnt and compiled.
  std::vector<Results> finish() {
    while (threads_.size() < searches_at_once(*session_))
      threads_.emplace_back([this] { serve(); });
    run_alone(0);
    if (is_interrupted(0)) stop_.request_stop();
    update([this] { next_ = 1; });
    for (std::size_t index = 1; index < jobs_.size() && !is_interrupted(index - 1); ++index)
      follow(index);
    threads_.clear();
    if (error_) std::rethrow_exception(error_);
    std::size_t count = 0;
    for (; count < jobs_.size() && (count == 0 || !is_interrupted(count - 1)); ++count) {
      if (!entries_[count].results) run_alone(count);
    }
    std::vector<Results> all;
    for (Entry& entry : std::span(entries_).first(count))
      all.push_back(std::move(entry.results.value()));
    return all;
  }

 private:
  struct Entry {
    EventQueue events;
    bool is_over = false;
    /// Stays empty if the job could not begin beside the others.
    std::optional<Results> results;
  };

  template <class Change>
  void update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  bool is_interrupted(std::size_t index) {
    const std::scoped_lock lock(mutex_);
    const std::optional<Results>& results = entries_[index].results;
    return results && results->stop_reason == StopReason::interrupted;
  }

  SeriesContext context(bool is_overlapped) {
    const std::scoped_lock lock(mutex_);
    return {.earlier_sizes = complete_, .is_overlapped = is_overlapped};
  }

  void keep(std::size_t index, Results results) {
    const bool has_winner = is_complete(results);
    update([&] {
      entries_[index].results = std::move(results);
      if (has_winner) complete_.push_back(&*entries_[index].results);
    });
  }

  void run_alone(std::size_t index) {
    Job job = jobs_[index];
    if (stop_.stop_requested()) job.options.stop = stop_.get_token();
    keep(index, run_(session_, job, context(false)));
  }

  /// Passes a job's events on until it is over.
  void follow(std::size_t index) {
    constexpr std::chrono::milliseconds kTick{50};
    Entry& entry = entries_[index];
    ObserverList observers(jobs_[index].options.observers);
    for (bool goes_on = true; goes_on;) {
      if (jobs_[index].options.stop.stop_requested()) stop_.request_stop();
      std::unique_lock lock(mutex_);
      goes_on = !changed_.wait_for(
          lock, kTick, [&] { return entry.is_over || ended_threads_ == threads_.size(); });
      const bool is_shown = entry.results || entry.events.has_trials();
      lock.unlock();
      try {
        if (is_shown) entry.events.deliver(observers);
      } catch (const Interrupted&) {
        stop_.request_stop();
        goes_on = true;
      }
    }
  }

  std::optional<std::size_t> take_job() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop_.get_token(), [this] { return next_ > 0; }) ||
        stop_.stop_requested() || next_ == jobs_.size())
      return std::nullopt;
    return next_++;
  }

  /// Returns false if the job fails before its first row, as it does where the device admits only
  /// one process or has too little free memory. It then runs again, alone.
  bool run_beside_others(const std::shared_ptr<SessionState>& session, std::size_t index) {
    Entry& entry = entries_[index];
    Job job = jobs_[index];
    job.options.observers = {&entry.events};
    job.options.stop = stop_.get_token();
    Results results = run_(session, job, context(true));
    const bool has_begun = results.stop_reason != StopReason::failed || entry.events.has_trials();
    if (has_begun) keep(index, std::move(results));
    update([&] { entry.is_over = true; });
    return has_begun;
  }

  std::shared_ptr<SessionState> start_session() {
    SessionOptions options = session_->options();
    options.compile_workers = all_workers(*session_) / searches_at_once(*session_);
    options.trace.clear();
    const auto session = std::make_shared<SessionState>(options, std::make_shared<Cluster>());
    session->trace().pass_on_to(session_->trace());
    session->devices(stop_.get_token()).workers.at(0)->share_device(folder_.path() / "turn");
    return session;
  }

  void serve() {
    try {
      const std::shared_ptr<SessionState> session = start_session();
      bool has_worked = false;
      while (const std::optional<std::size_t> index = take_job()) {
        has_worked = run_beside_others(session, *index) || has_worked;
        if (!has_worked) break;
      }
    } catch (const Error&) {
      // The other threads take its jobs, or else they run alone.
    } catch (const Interrupted&) {
      // The stop came while its workers were starting, and the jobs' results will say so.
    } catch (...) {
      update([this] { error_ = std::current_exception(); });
      stop_.request_stop();
    }
    update([this] { ++ended_threads_; });
  }

  const std::shared_ptr<SessionState>& session_;
  std::span<const Job> jobs_;
  const JobRunner& run_;
  ScratchFolder folder_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Entry> entries_;
  std::vector<const Results*> complete_;
  /// Zero until the first job is over.
  std::size_t next_ = 0;
  std::size_t ended_threads_ = 0;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;
};

}  // namespace

bool can_overlap(SessionState& session, std::span<const Job> series) {
  const Job& last = series.back();
  const ChosenDevices& devices = session.devices(last.options.stop);
  // A user's function belongs on the caller's thread, and a time limit is meant for the whole
  // machine.
  return series.size() > kFewShapes && devices.target.is_gpu() && devices.workers.size() == 1 &&
         !session.cluster().is_job() && searches_at_once(session) > 1 &&
         !last.problem->host.has_functions() && !last.options.time_limit_s &&
         !last.problem->budget.seconds && last.options.strategy != StrategyKind::random &&
         with_objectives_of(*last.problem, last.options).energy == EnergyOf::none &&
         std::ranges::all_of(series, [&](const Job& job) { return is_small(job, devices.target); });
}

std::vector<Results> run_overlapped(const std::shared_ptr<SessionState>& session,
                                    std::span<const Job> series, const JobRunner& run) {
  return OverlappedSeries(session, series, run).finish();
}

}  // namespace hiptune
