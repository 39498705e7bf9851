#include "tests/support/fake_search.hpp"

namespace hiptune::testing {
namespace {

/// The last configuration is measured last, so the final round has begun once another follows it.
bool in_final_round(const FakeGpu& gpu, int id, int last_id) {
  return id != last_id && std::ranges::count(gpu.log, "kernel " + std::to_string(last_id)) > 0;
}

TEST_SUITE("unit") {
  TEST_CASE("the final round overturns a lead that came from luck") {
    FakeSearch search;
    search.gpu.script = [&](int id) {
      const bool lucky = id == 0 && !in_final_round(search.gpu, id, 3);
      return FakeLaunch{lucky ? 0.95 : std::array{1.04, 1.0, 1.02, 9.0}.at(id)};
    };
    const Results results = search.run(4);
    CHECK(id_of(results.trials[results.ranking().at(0)]) == 0);
    CHECK(winner_of(results) == 1);
    CHECK(results.final_round.finalists.size() == 3);
  }

  TEST_CASE("finalists take turns, so that a steady drift favours none") {
    FakeSearch search;
    // The drift over the round is ten times the difference between the kernels.
    search.gpu.script = [](int id) {
      return FakeLaunch{(id == 2 ? 1 : 1.01) * (1 + 0.1 * FakeGpu::seconds())};
    };
    CHECK(winner_of(search.run(3)) == 2);
  }

  TEST_CASE("a long and hopeless kernel is launched only for its check") {
    FakeSearch search;
    search.gpu.script = [](int id) { return FakeLaunch{id == 3 ? 50.0 : 1}; };
    CHECK(trial_of(search.run(4), 3).time_ms().value() == doctest::Approx(50));
    CHECK(std::ranges::count(search.gpu.log, "kernel 3") == 1);
  }

  TEST_CASE("finalists of equal speed are marked as tied") {
    FakeSearch search;
    search.gpu.script = [](int id) { return FakeLaunch{id == 2 ? 1.05 : 1}; };
    const std::vector<Finalist> finalists = search.run(3).final_round.finalists;
    REQUIRE(finalists.size() == 3);
    CHECK(finalists[1].tied);
    CHECK_FALSE(finalists[2].tied);
  }

  TEST_CASE("a failure of the bandwidth copy is no finalist's fault") {
    for (const bool fails : {false, true}) {
      FakeSearch search;
      search.problem.bytes(4 * kMiB);
      search.gpu.bandwidth_copy_faults = fails;
      const Results results = search.run(3);
      CHECK(winner_of(results) == 0);
      CHECK(results.ranking().size() == 3);
      CHECK(results.final_round.copy_rate.has_value() == !fails);
      CHECK(results.warnings.size() == (fails ? 1 : 0));
    }
  }

  TEST_CASE("a leader that fails in the final round gives way to the next") {
    using Effect = FakeLaunch::Effect;
    for (const Effect effect : {Effect::wrong, Effect::fault, Effect::hang}) {
      FakeSearch search;
      search.gpu.script = [&](int id) {
        const bool fails = id == 0 && in_final_round(search.gpu, id, 4);
        return FakeLaunch{1.0 + id, fails ? effect : Effect::right};
      };
      const Results results = search.run(5);
      CHECK(is_fault(trial_of(results, 0).status));
      CHECK(winner_of(results) == 1);
      CHECK_HAS(results.warnings.at(0), "ID=0 passed at first and then failed");
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
