#include "hiptune/database.hpp"
#include "hiptune/report.hpp"
#include "tests/support/fake_search.hpp"

namespace hiptune::testing {
namespace {

struct EventLog : Observer {
  void on_start(const Results& /*results*/) override { events += "start "; }
  void on_reference(const Results& /*results*/) override { events += "reference "; }
  void on_trial(const Results& /*results*/) override {
    events += "trial ";
    if (after_trial) after_trial();
  }
  void on_finish(const Results& results) override { events += name_of(results.stop_reason); }

  std::string events;
  std::function<void()> after_trial;
};

std::size_t files_in(const Path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST_SUITE("unit") {
  TEST_CASE("a search is polled and observed, and writes no file") {
    FakeSearch fake;
    EventLog log;
    fake.options.observers = {&log};
    const std::size_t files = files_in(".") + files_in(fake.box.path(""));
    Search search = fake.start(3);
    std::set<std::size_t> counts;
    while (search.poll()) counts.insert(search.results().trials.size());
    CHECK(counts.size() > 2);
    const Results results = search.finish();
    CHECK(log.events == "start reference trial trial trial exhausted");
    CHECK(winner_of(results) == 0);
    CHECK_FALSE(results.file);
    CHECK(files_in(".") + files_in(fake.box.path("")) == files);
  }

  TEST_CASE("a cancelled or stopped search keeps its rows, and its session goes on") {
    FakeSearch fake;
    Search cancelled = fake.start(30);
    while (cancelled.results().trials.size() < 2) cancelled.poll();
    CHECK_HAS(complaint_of([&] { fake.start(3); }), "still running");
    cancelled.cancel();
    CHECK_FALSE(cancelled.poll());
    CHECK(cancelled.finish().stop_reason == StopReason::interrupted);
    CHECK(winner_of(cancelled.results()) == 0);

    std::stop_source stop;
    EventLog log;
    log.after_trial = [&] { stop.request_stop(); };
    fake.options = {.observers = {&log}, .stop = stop.get_token()};
    CHECK(fake.run(30).trials.size() == 1);
    CHECK(log.events == "start reference trial interrupted");

    fake.options = {};
    CHECK(fake.run(4).ranking().size() == 4);
  }

  TEST_CASE("a session opens its device once for all its searches") {
    FakeSearch fake;
    for (const int kernels : {3, 5}) CHECK(std::ssize(fake.run(kernels).ranking()) == kernels);
    CHECK(fake.gpu.times_opened == 1);
  }

  TEST_CASE("a search that is dropped saves its rows, and the next resumes from them") {
    FakeSearch fake;
    fake.options.output = fake.box.path("out.json");
    for (Search search = fake.start(6); search.results().trials.size() < 3;) search.poll();
    CHECK(read_results(*fake.options.output).stop_reason == StopReason::interrupted);
    fake.gpu.log.clear();
    const Results results = fake.run(6);
    CHECK(results.ranking().size() == 6);
    CHECK(winner_of(results) == 0);
    CHECK(occurrences(fake.box.read("out.json.journal"), "{\"trial\"") == 6);
  }

  TEST_CASE("an exception from a summary does not cost a finished search its file") {
    const std::vector<std::function<void()>> throwers{[] { throw std::logic_error("mine"); },
                                                      [] { throw Error("mine"); }, [] { throw 7; }};
    for (const auto& thrower : throwers) {
      FakeSearch fake;
      fake.options.output = fake.box.path("out.json");
      fake.problem.summary([&](const Results& /*results*/) {
        thrower();
        return std::vector<std::string>{};
      });
      Search search = fake.start(3);
      CHECK_THROWS(search.finish());
      CHECK(winner_of(search.finish()) == 0);
      const Results stored = read_results(*fake.options.output);
      CHECK(stored.stop_reason == StopReason::exhausted);
      CHECK(stored.final_round.finalists.size() == 3);
      CHECK_HAS(stored.warnings.at(0), "summary failed");
    }
  }

  TEST_CASE("an exception from an observer or a preparation keeps the rows so far") {
    for (const bool from_observer : {true, false}) {
      FakeSearch fake;
      EventLog log;
      fake.options = {.output = fake.box.path("out.json"), .observers = {&log}};
      const auto throw_later = [&] {
        if (occurrences(log.events, "trial") >= 2) throw std::logic_error("mine");
      };
      if (from_observer) log.after_trial = throw_later;
      fake.problem.prepare([&](const Scope& /*scope*/) {
        if (!from_observer) throw_later();
        return Preparation{};
      });
      CHECK_THROWS_AS(fake.run(30), std::logic_error);
      const Results stored = read_results(*fake.options.output);
      CHECK(stored.stop_reason == StopReason::failed);
      CHECK(stored.ranking().size() >= 2);
    }
  }

  TEST_CASE("bad options are refused by their names") {
    for (const auto& [options, part] : std::vector<std::pair<Options, std::string>>{
             {{.sizes = {{"q", 1}}}, "Options::sizes: unknown size 'q'"},
             {{.budget = 0}, "Options::budget"},
             {{.metrics = {{"mine", "tiem"}}}, "did you mean 'time'"},
             {{.objective = {"register"}}, "did you mean 'registers'"},
             {{.timing = {.iters = 0}}, "TimingMethod::iters"}}) {
      FakeSearch fake;
      fake.options = options;
      CHECK_THROWS_AS(fake.start(2), InputError);
      CHECK_HAS(complaint_of([&] { fake.start(2); }), part);
    }
  }

  TEST_CASE("the objective ranks the search, the final round and the stored file alike") {
    FakeSearch fake;
    fake.options = {.objective = {"registers"}, .output = fake.box.path("out.json")};
    const Results results = fake.run(20);
    CHECK(winner_of(results) == 19);
    const Results stored = read_results(*fake.options.output);
    CHECK(id_of(stored.trials[stored.ranking()[1]]) == 18);
    CHECK(record_of(stored).objective == stored.run.objective);

    // The metric has both signs, and cannot be evaluated for ID=2.
    fake.options = {.metrics = {{"score", "time / (ID - 2)"}}, .objective = {"score", true}};
    const Results scored = fake.run(6);
    std::vector<int> order;
    for (const std::size_t index : scored.ranking()) order.push_back(id_of(scored.trials[index]));
    CHECK(order == std::vector{3, 4, 5, 0, 1});
    CHECK(scored.winner()->metric("score").value() == doctest::Approx(4));
  }

  TEST_CASE("a sweep, a report, a replay and a database work with no file") {
    FakeSearch fake;
    fake.problem.size("n", 1).parameter("ID", {2, 1, 0});
    const std::vector<Results> runs =
        fake.session.sweep({fake.problem}, {}, {.ranges = {{"n", Value::List{8, 16}}}});
    REQUIRE(runs.size() == 2);
    CHECK_HAS(report_text(runs, ReportFormat::csv), "fake,32,fake,16,0,ok,1");
    CHECK(winner_of(replay({.trials = runs[0].trials})) == 0);
    Database database;
    for (const Results& results : runs) database.add(record_of(results));
    const Match match =
        database.lookup({.kernel = "fake", .device = {"fake"}, .sizes = {{"n", 15}}}).value();
    CHECK(describe(match.parameters) == "ID=0");
    CHECK(describe(match.record->sizes) == "n=16");
    CHECK_FALSE(match.exact_size);
  }
}

}  // namespace
}  // namespace hiptune::testing
