#include <fmt/format.h>

#include "tests/support/fake_search.hpp"

namespace hiptune::testing {
namespace {

/// Returns the steps of a search of one kernel that takes 2 ms, and checks the time that it got.
std::string steps_with(const TimingMethod& method) {
  FakeSearch search;
  search.gpu.script = [](int /*id*/) { return FakeLaunch{2}; };
  search.options.timing = method;
  const Results results = search.run(1);
  CHECK(results.trials.at(0).timing.value().time == doctest::Approx(2));
  CHECK(results.best().value().timing.time == doctest::Approx(2));
  return fmt::format("{}", fmt::join(search.gpu.log, ", "));
}

TEST_SUITE("unit") {
  TEST_CASE("each sample follows a flush, and is queued behind a gate that opens after it") {
    // The search and the final round take three samples each.
    CHECK(occurrences(steps_with({.iters = 3}), "flush, gate, start, kernel 0, stop, open") == 6);
  }

  TEST_CASE("a warm cache is not flushed before a sample") {
    const std::string steps = steps_with({.cache = CacheState::warm, .iters = 3});
    CHECK(occurrences(steps, "gate, start, kernel 0, stop, open") == 6);
    CHECK(occurrences(steps, "flush, gate, start, kernel 0") == 0);
  }

  TEST_CASE("a sample of several launches gives their mean") {
    CHECK(occurrences(steps_with({.iters = 2, .iters_inner = 3}),
                      "start, kernel 0, kernel 0, kernel 0, stop") == 4);
  }

  TEST_CASE("the host's timer needs no gate, and leaves the flush out") {
    const std::string steps = steps_with({.timer = TimerKind::host, .iters = 3});
    CHECK(occurrences(steps, "flush, kernel 0") == 6);
    CHECK(occurrences(steps, "gate") == 0);
  }

  TEST_CASE("the gate opens even where the launch behind it fails") {
    FakeSearch search;
    search.gpu.script = [&](int /*id*/) {
      const bool gated = search.gpu.log.back() == "start";
      return FakeLaunch{1, gated ? FakeLaunch::Effect::fault : FakeLaunch::Effect::right};
    };
    CHECK(search.run(1).trials.at(0).status == Status::crashed);
    CHECK_HAS(fmt::format("{}", fmt::join(search.gpu.log, ", ")), "gate, start, kernel 0, open");
  }

  TEST_CASE("a configuration gets more samples the closer it is to the best") {
    FakeSearch search;
    search.gpu.script = [](int id) {
      return FakeLaunch{std::array{1.0, 1.02, 1.05, 1.3, 2.0, 5.0}.at(id)};
    };
    const Results results = search.run(6);
    std::vector<int> samples;
    for (const int id : {0, 1, 2, 3, 4, 5})
      samples.push_back(trial_of(results, id).timing->samples);
    CHECK(samples == std::vector{15, 15, 5, 3, 2, 1});
  }

  TEST_CASE("a slow contender gets only the samples that fit in 20 ms") {
    FakeSearch search;
    search.gpu.script = [](int /*id*/) { return FakeLaunch{6}; };
    CHECK(search.run(1).trials.at(0).timing->samples == 4);
  }

  TEST_CASE("a device that is slow for its first 100 ms does not cost the first kernel its win") {
    FakeSearch search;
    search.gpu.script = [&](int id) {
      return FakeLaunch{(1 + 0.02 * id) * (search.gpu.busy_ms < 100 ? 2 : 1)};
    };
    const Results results = search.run(20);
    CHECK(winner_of(results) == 0);
  }
}

}  // namespace
}  // namespace hiptune::testing
