#include "engine/drift.hpp"
#include "measure/statistics.hpp"
#include "support/trace.hpp"
#include "tests/support/sandbox.hpp"
#include "workers/timeout.hpp"

namespace hiptune::testing {
namespace {

std::size_t samples_taken(double milliseconds, double best_ms) {
  std::vector<double> samples;
  while (wants_another_sample(samples, best_ms)) samples.push_back(milliseconds);
  return samples.size();
}

TEST_SUITE("unit") {
  TEST_CASE("statistics") {
    CHECK(summarise({9, 1, 4, 2}, Statistic::median).time == 3);
    CHECK(summarise({9, 1, 4}, Statistic::median).time == 4);
    CHECK(summarise({9, 1, 4, 2}, Statistic::mean).time == 4);
    CHECK(summarise({9, 1, 4, 2}, Statistic::min).time == 1);
  }

  TEST_CASE("contenders get more samples than losers") {
    CHECK(samples_taken(0.2, 0.1) == 2);
    CHECK(samples_taken(0.12, 0.1) == 3);
    CHECK(samples_taken(0.1, 0.1) == 15);
  }

  TEST_CASE("a tie is a difference that the samples cannot show") {
    CHECK(is_tie({1.0, 0.9, 1.1, 9}, {1.05, 0.95, 1.15, 9}));
    CHECK_FALSE(is_tie({1.0, 0.999, 1.001, 9}, {1.05, 1.049, 1.051, 9}));
  }

  TEST_CASE("drift is a change beyond the noise") {
    CHECK_HAS(drift_between({1, 1, 1, 9}, {1.2, 1.2, 1.2, 9}).value(), "+20%");
    CHECK_FALSE(drift_between({1, 1, 1, 9}, {1.02, 1.02, 1.02, 9}));
    CHECK_FALSE(drift_between({0.004, 0.004, 0.004, 9}, {0.005, 0.005, 0.005, 9}));
  }

  TEST_CASE("a trace keeps every nanosecond") {
    const Sandbox box;
    for (const char* name : {"trace.txt", "trace.json"})
      Trace(box.path(name)).record({Activity::load, 7'000'005, 19'000'047}, 3);
    CHECK(box.read("trace.txt") == "TIMING:load:12.000042\n");
    CHECK(Json::parse(box.read("trace.json"))[1].dump() ==
          R"({"name":"load","ph":"X","pid":1,"tid":3,"ts":7000.005,"dur":12000.042})");
  }

  TEST_CASE("timeouts follow the times seen, unless they are fixed") {
    Timeout adaptive = Timeout::for_launches(std::nullopt);
    Timeout fixed = Timeout::for_launches(7);
    CHECK(adaptive.seconds() == 60);
    adaptive.observe(0.001);
    CHECK(adaptive.seconds() == 2);
    for (Timeout* timeout : {&adaptive, &fixed}) timeout->observe(1);
    CHECK(adaptive.seconds() == 20);
    CHECK(fixed.seconds() == 7);
  }
}

}  // namespace
}  // namespace hiptune::testing
