// What `hiptune doctor --test` runs on the device.
#include <fmt/format.h>

#include "cli/doctor/findings.hpp"
#include "hiptune/application_device.hpp"
#include "support/figures.hpp"
#include "support/text.hpp"

namespace hiptune::doctor {
namespace {

constexpr const char* kReportIt = "Please attach this run's file to a report.";

class Tester {
 public:
  Tester(Session& session, Options options, const Report& report)
      : session_(session), options_(std::move(options)), report_(report) {
    options_.timing = {.cache = CacheState::warm, .warmup = 0, .iters = 1};
    options_.without_priors = true;
  }

  void tuners() {
    for (const std::string& name : built_in_tuners())
      expect_right(name, Problem::load(name), options_, kReportIt);
    for (const Tuner& tuner : built_in_host_tuners())
      expect_right(tuner.name, tuner.make({}), options_, kReportIt);
  }

  void cores() {
    for (const auto& [tuner, precision] : {std::pair{"xgemm", "16"},
                                           {"xgemm", "bf16"},
                                           {"xgemm", "32"},
                                           {"xgemm", "64"},
                                           {"xgemm_fp8", "bf16"}}) {
      const Problem problem = at_small_sizes(Problem::load(tuner));
      Options options = options_;
      options.precision = find_precision(precision);
      const std::vector<Parameter> parameters = session_.count(problem, options).parameters;
      for (const Value& core :
           std::ranges::find(parameters, "MATRIX_CORE", &Parameter::name)->values) {
        options.parameter_values = {{"MATRIX_CORE", core}};
        if (core.integer() == 0 || session_.count(problem, options).valid == 0) continue;
        expect_right(
            fmt::format("{} {} MATRIX_CORE={}", tuner, precision, core.integer()), problem, options,
            fmt::format("A search refuses such rows, and `--set MATRIX_CORE=0` avoids them. {}",
                        kReportIt));
      }
    }
  }

  /// The host's clock cannot be far off for a kernel this long, so it judges the other two.
  void timers() {
    constexpr double kLeastMilliseconds = 10;
    constexpr double kLargestRatio = 1.5;
    std::int64_t steps = 1 << 14;
    double host_ms = 0;
    attempt("timer host", kReportIt, [&](Finding& finding) {
      for (; (host_ms = time_of(steps, {.timer = TimerKind::host})) < kLeastMilliseconds &&
             steps < 1 << 26;)
        steps *= 16;
      finding.found = fmt::format("{:.3g} ms", host_ms);
      return true;
    });
    for (const TimerKind timer : {TimerKind::event, TimerKind::graph}) {
      const std::string advice = fmt::format(
          "Tune with `--timer {}`. {}", timer == TimerKind::event ? "host" : "event", kReportIt);
      attempt(fmt::format("timer {}", name_of(timer)), advice, [&](Finding& finding) {
        const double ms = time_of(steps, {.timer = timer});
        finding.found = fmt::format("{:.3g} ms, where the host's clock gives {:.3g}", ms, host_ms);
        return ms < kLargestRatio * host_ms && host_ms < kLargestRatio * ms;
      });
    }
  }

  /// A gate that never sees the host's flag holds each sample until its own bound, of 50 ms or
  /// more.
  void gate() {
    const std::string advice =
        fmt::format("Tune with `--timer host`, which needs no gate. {}", kReportIt);
    attempt("the gate opens", advice, [&](Finding& finding) {
      constexpr int kSamples = 10;
      constexpr double kLongestMilliseconds = 20;
      const Results results =
          probe({}, {.cache = CacheState::warm, .warmup = 0, .iters = kSamples});
      // The search and the final round each take that many samples.
      const double ms =
          1e3 * results.seconds[static_cast<std::size_t>(Activity::time)] / (2 * kSamples);
      finding.found = fmt::format("a sample of an empty kernel takes the host {:.2g} ms", ms);
      return results.winner() && ms < kLongestMilliseconds;
    });
    attempt("the gate gives way", advice, [&](Finding& finding) {
      constexpr int kMoreThanAQueueHolds = 20'000;
      finding.found =
          fmt::format("{} launches in one sample take {:.2g} ms each", kMoreThanAQueueHolds,
                      time_of(0, {.iters = 1, .iters_inner = kMoreThanAQueueHolds}));
      return true;
    });
  }

  /// The only test that loads the runtime into hiptune's own process, as a launcher does.
  void sharing() {
    attempt("an application's memory", kReportIt, [&](Finding& finding) {
      constexpr std::size_t kCount = 4096;
      const ApplicationDevice device(session_.target().backend);
      const SharedMemory memory = device.allocate(kCount * sizeof(float));
      device.upload(memory, std::vector<float>(kCount, 1).data(), nullptr);
      Options options = options_;
      options.sizes = {{"n", kCount}};
      options.budget = 1;
      options.contents = {{"x", memory.as_data()}};
      const std::string obstacle = memory.obstacle_to_sharing();
      finding.found = obstacle.empty() ? "a worker can use it"
                                       : fmt::format(
                                             "it goes through the host, which is slower ({}). On "
                                             "ROCm, try HSA_ENABLE_IPC_MODE_LEGACY=0",
                                             obstacle);
      return session_.tune(Problem::load("xaxpy"), options).winner().has_value();
    });
  }

  void recovery() { expect_recovery("recovery from a fault", 1, Status::crashed); }
  void hang() { expect_recovery("recovery from a hang", 2, Status::timed_out); }

 private:
  static Problem at_small_sizes(Problem problem) {
    for (const auto& [name, size] : Assignment(problem.definition().cpu_sizes))
      problem.size(name, size.integer());
    return problem;
  }

  /// `test` says what it found, and returns whether that is right. An Error is a fault too.
  void attempt(const std::string& subject, const std::string& advice,
               const std::function<bool(Finding&)>& test) {
    Finding finding{.verdict = Verdict::fault, .subject = subject, .advice = advice};
    try {
      if (test(finding)) finding.verdict = Verdict::ok;
    } catch (const Error& error) {
      finding.found = one_line(error.what());
    }
    if (options_.stop.stop_requested()) throw Interrupted();
    report_(finding);
  }

  void expect_right(const std::string& subject, const Problem& problem, Options options,
                    const std::string& advice) {
    options.strategy = StrategyKind::random;
    options.budget = 1;
    attempt(subject, advice, [&](Finding& finding) {
      Results results = session_.tune(at_small_sizes(problem), options);
      // A configuration may be over this device's limits.
      constexpr std::size_t kFurtherTries = 8;
      options.budget = kFurtherTries;
      if (results.trials.at(0).status == Status::pruned)
        results = session_.tune(at_small_sizes(problem), options);
      const auto faulty = std::ranges::find_if(
          results.trials, [](const Trial& trial) { return trial.status > Status::pruned; });
      if (faulty == results.trials.end() && results.winner()) {
        finding.found = fmt::format(
            "right on {}",
            counted(static_cast<double>(results.final_round.verification.data_sets.size()),
                    "data set"));
        return true;
      }
      const Trial& shown = faulty == results.trials.end() ? results.trials[0] : *faulty;
      finding.found = fmt::format("{}: {}: {}", describe(shown.parameters), name_of(shown.status),
                                  shown.message);
      return false;
    });
  }

  Results probe(Assignment values, const TimingMethod& timing,
                std::optional<double> timeout_s = {}) {
    Options options = options_;
    options.parameter_values = std::move(values);
    options.timing = timing;
    options.launch_timeout_s = timeout_s;
    return session_.tune(probe_problem(), options);
  }

  double time_of(std::int64_t steps, TimingMethod timing) {
    timing.cache = CacheState::warm;
    timing.statistic = Statistic::min;
    timing.warmup = 0;
    timing.iters = timing.iters.value_or(5);
    const Results results = probe({{"STEPS", steps}}, timing);
    if (!results.winner()) throw Error(results.trials.at(0).message);
    return results.winner()->timing->time;
  }

  void expect_recovery(const std::string& subject, int fault, Status expected) {
    constexpr double kTimeoutSeconds = 2;
    const std::string advice = fmt::format(
        "One bad configuration may end a search here; the same command then resumes it. "
        "See `sudo dmesg` for a reset of the GPU. {}",
        kReportIt);
    attempt(subject, advice, [&](Finding& finding) {
      const Trial bad = probe({{"FAULT", fault}}, options_.timing, kTimeoutSeconds).trials.at(0);
      const Trial next = probe({}, options_.timing).trials.at(0);
      finding.found = fmt::format("the bad kernel's status is {}, and the next one's {}",
                                  name_of(bad.status), name_of(next.status));
      return bad.status == expected && next.status == Status::ok;
    });
  }

  Session& session_;
  Options options_;
  const Report& report_;
};

}  // namespace

void run_test(Test test, Session& session, const Options& options, const Report& report) {
  // In the order of Test.
  constexpr std::array kTests{&Tester::tuners,  &Tester::cores,    &Tester::timers, &Tester::gate,
                              &Tester::sharing, &Tester::recovery, &Tester::hang};
  Tester tester(session, options, report);
  (tester.*kTests.at(static_cast<std::size_t>(test)))();
}

}  // namespace hiptune::doctor
