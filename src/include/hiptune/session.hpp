// Running searches. docs/library.md has examples.
#pragma once

#include <chrono>
#include <memory>

#include "hiptune/options.hpp"
#include "hiptune/problem.hpp"
#include "hiptune/shapes.hpp"

namespace hiptune {
class Cluster;
class RankTransport;
class SearchRun;
class SessionState;
}  // namespace hiptune

namespace HIPTUNE_EXPORT hiptune {

/// This process's place in an MPI job. Rank 0 gives it to a Session, and the other ranks serve().
class MpiJob {
 public:
  /// Joins the job, which a process can do only once. Throws InputError in a build without MPI.
  MpiJob();
  MpiJob(const MpiJob&) = delete;
  MpiJob& operator=(const MpiJob&) = delete;
  /// On rank 0 this ends the other ranks' serve(), and waits for them.
  ~MpiJob();

  bool is_coordinator() const { return cluster_ != nullptr; }
  /// Runs workers for rank 0 until that ends the job. Throws Interrupted where a stop is requested
  /// and rank 0 does not end the job within ten seconds.
  void serve(const std::stop_token& stop = {});

 private:
  friend class Session;
  std::unique_ptr<RankTransport> transport_;
  std::shared_ptr<Cluster> cluster_;
};

/// Returns the folder hiptune in $XDG_CACHE_HOME or ~/.cache, or nothing without either.
HIPTUNE_EXPORT std::optional<std::filesystem::path> default_cache_folder();

struct SessionOptions {
  /// By default the session takes the first backend that has a device.
  std::optional<Backend> backend = {};
  /// These numbers choose devices on each rank, and an empty list chooses all. The default is the
  /// first device, or all devices in an MPI job.
  std::optional<std::vector<int>> devices = {};
  /// The cpu backend has waves of 32 or 64.
  std::optional<int> wave_size = {};
  /// Each rank has this many compile workers. The default is one per core.
  std::optional<std::size_t> compile_workers = {};
  /// Limits one compile. Without it, the limit follows the times seen.
  std::optional<double> compile_timeout_s = {};
  /// Compiled code is kept here. Without a folder, nothing is cached.
  std::optional<std::filesystem::path> cache_folder = default_cache_folder();
  std::uint64_t cache_bytes = std::uint64_t{512} << 20;
  /// This file records where the time went. "-" means standard error, and a name that ends in
  /// .json gets a Chrome trace.
  std::string trace = {};
  /// The session then uses the devices and cores of all ranks. The job must outlive it.
  MpiJob* job = nullptr;
  /// A cold sample is preceded by a read of this many bytes. The default is twice the last cache.
  std::optional<std::int64_t> flush_bytes = {};
  /// The PCI address of the one device. It decides where the device's number says otherwise.
  std::string device_address = {};
};

/// A search in progress. It has no thread of its own: it advances inside poll() and finish(), on
/// the caller's thread, while the workers go on with what they were given in between.
class Search {
 public:
  Search(Search&&) noexcept;
  Search& operator=(Search&&) noexcept;
  /// Cancels an unfinished search, which still saves its files if it has any.
  ~Search();

  /// Works for about this long, and returns whether there is more to do. Where the search cannot go
  /// on, it saves what it has and throws the cause once. results() and finish() still work then.
  bool poll(std::chrono::duration<double> duration = {});
  /// Ends the search now with what it has, and without a final round.
  void cancel();
  /// Returns what has been found so far.
  const Results& results() const;
  /// Polls until the search is over.
  Results finish();

 private:
  friend class Session;
  explicit Search(std::unique_ptr<SearchRun> run);

  std::unique_ptr<SearchRun> run_;
};

struct SpaceCount {
  Target target = {};
  std::vector<Parameter> parameters = {};
  /// The number of combinations of values, before the constraints.
  double combinations = 0;
  double valid = 0;
  /// Set if `valid` is only an estimate, because counting would take too long.
  bool estimated = false;
  /// Where nothing is valid, these are the constraints that removed everything.
  std::vector<std::string> culprits = {};
};

/// What the runs of Session::sweep() and Session::tune_each() have in common.
struct SeriesOptions {
  /// Each problem is tuned in each of these. By default there is one precision.
  std::vector<Precision> precisions = {};
  /// With this and an output folder, an unfinished series of the same identity is resumed after
  /// the runs that it finished. The command line gives its own arguments here.
  std::string identity = {};
};

struct SweepOptions {
  /// Each size has a list of values. Without `cross` they advance together, so they have one
  /// length.
  Assignment ranges = {};
  /// Each parameter has a list of values, and each combination of them gets a series of its own.
  Assignment variants = {};
  /// Skips the search, and times only what `winners` and Options::parameter_values leave.
  bool fixed = false;
  std::vector<Results> winners = {};
  SeriesOptions series = {};
  /// Each of these is combined with each step of the ranges.
  std::vector<Shape> shapes = {};
  /// Tunes every combination of the ranges' values.
  bool cross = false;
  /// The sweep also measures what choose_portfolio() needs to pick so many configurations. With an
  /// output folder, it writes their results to the folder `kept` within it.
  std::optional<std::size_t> keep = {};
};

/// Owns the workers, the devices and the compile cache, which serve one search after another.
/// Workers start when they are first needed. One thread at a time may use a session and its search.
class Session {
 public:
  explicit Session(SessionOptions options = {});
  /// Tests use this to put fake workers behind a session.
  explicit Session(std::shared_ptr<SessionState> state) : state_(std::move(state)) {}
  Session(Session&&) = default;
  Session& operator=(Session&&) = default;

  /// Returns the device that searches run on.
  const Target& target(const std::stop_token& stop = {});

  /// Checks the problem and the options, and begins. Throws InputError for a fault in either, and
  /// Error while another search of this session is running.
  Search start(const Problem& problem, Options options = {});
  Results tune(const Problem& problem, Options options = {}) {
    return start(problem, std::move(options)).finish();
  }

  /// Only compiles the configurations. Given a target, it needs no device or driver.
  Results check(const Problem& problem, Options options = {},
                const std::optional<Target>& target = {});
  /// Runs the configurations under the sanitizer on the cpu backend, with waves of 32 and of 64.
  /// The results have each configuration once, with its first fault.
  Results sanitize(const Problem& problem, const Options& options = {});
  SpaceCount count(const Problem& problem, const Options& options = {},
                   const std::optional<Target>& target = {});

  // sweep() and tune_each() go on past a failed run, which gets the stop reason `failed`. Each
  // problem gets those of the options' sizes, scalars and parameter values that it has.
  /// Tunes each problem at each size, with a warm start from the nearest sizes before.
  std::vector<Results> sweep(const std::vector<Problem>& problems, const Options& options,
                             const SweepOptions& sweep);
  /// Tunes each problem in those of the precisions that it offers.
  std::vector<Results> tune_each(const std::vector<Problem>& problems, const Options& options = {},
                                 const SeriesOptions& series = {});

  /// Ends the trace file. A failure to write it is thrown only here, so that it costs no tuning.
  void close_trace();

 private:
  std::shared_ptr<SessionState> state_;
};

struct BackendSurvey {
  Backend backend = Backend::cpu;
  std::vector<Target> devices = {};
  /// Says why it has no device, if it has none.
  std::string reason = {};
};

HIPTUNE_EXPORT std::vector<BackendSurvey> survey_backends();

/// Returns the name that the command line gives a results file, hiptune_<name>_<precision>.json.
HIPTUNE_EXPORT std::filesystem::path default_results_path(const Problem& problem,
                                                          const Options& options = {});

/// Runs a search over recorded times, and needs no device. Answers are delayed as if `in_flight`
/// workers were at work. Of the options it uses those of the search, the output and the observers.
HIPTUNE_EXPORT Results replay(Recording recording, const Options& options = {},
                              std::size_t in_flight = 1);

}  // namespace hiptune
