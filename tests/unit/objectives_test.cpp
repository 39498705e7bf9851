#include "hiptune/report.hpp"
#include "tests/support/fake_search.hpp"

namespace hiptune::testing {
namespace {

/// Kernel 0 is the fastest, 1 takes the least energy, and 2 is worse than 1 by both.
FakeLaunch hungry_or_frugal(int id) {
  return {.ms = std::array{1.0, 1.05, 1.08, 4.0}.at(id),
          .watts = std::array{400.0, 200.0, 300.0, 30.0}.at(id)};
}

std::vector<int> front_of(const Results& results) {
  std::vector<int> ids;
  for (const std::size_t index : results.pareto_front())
    ids.push_back(id_of(results.trials[index]));
  return ids;
}

TEST_SUITE("unit") {
  TEST_CASE("the finalists' energy is measured for a second objective, stored and reported") {
    FakeSearch search;
    search.gpu.script = hungry_or_frugal;
    patch(search.problem,
          R"({"metrics": {"cost": "energy * time"}, "objective": ["time", "cost"]})");
    search.options.output = search.box.path("out.json");
    search.run(4);
    const Results results = read_results(*search.options.output);
    CHECK(winner_of(results) == 0);
    CHECK(results.winner()->metric("energy").value() == doctest::Approx(0.4));
    CHECK(trial_of(results, 1).metric("power").value() == doctest::Approx(200));
    CHECK_FALSE(trial_of(results, 3).metric("energy"));
    CHECK(front_of(results) == std::vector{0, 1});
    CHECK_HAS(report_text({results}, ReportFormat::html), R"("tradeOff":{"names":["time","cost"])");
    CHECK_HAS(search.problem.file_text(), R"("objective": ["time", "cost"])");
  }

  TEST_CASE("energy as the objective is measured for every row, unless the options override it") {
    FakeSearch search;
    search.gpu.script = hungry_or_frugal;
    patch(search.problem, R"({"objective": " Energy"})");
    CHECK(winner_of(search.run(4)) == 3);
    search.options.overrides_objectives = true;
    const Results by_time = search.run(4);
    CHECK(winner_of(by_time) == 0);
    CHECK_FALSE(by_time.winner()->metric("energy"));
  }

  TEST_CASE("an energy counter that stands still ends the measurement") {
    FakeSearch search;
    search.gpu.energy_counter_is_stuck = true;
    search.options.energy = EnergyOf::finalists;
    const Results results = search.run(2);
    CHECK(winner_of(results) == 0);
    CHECK_FALSE(results.winner()->metric("energy"));
    CHECK_HAS(results.warnings.at(0), "the energy counter stands still");
  }

  TEST_CASE("a list of configurations takes the place of the space") {
    FakeSearch search;
    search.options.configurations = {{3}, {1}, {3}};
    const Results results = search.run(4);
    CHECK(results.trials.size() == 2);
    CHECK(winner_of(results) == 1);
    search.options.configurations = {{4}};
    CHECK_HAS(complaint_of([&] { search.run(4); }), "the index of one value per parameter");
  }
}

}  // namespace
}  // namespace hiptune::testing
