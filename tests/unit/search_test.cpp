#include <set>

#include "strategies/replay.hpp"
#include "strategies/stop_rule.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// 2,400 configurations over every kind of value, with one optimum and a region that fails.
std::vector<Trial> bowl() {
  std::vector<Trial> trials;
  for (int i = 0; i < 2400; ++i) {
    const int whole = i % 20;
    const double real = (i / 20 % 20 + 0.5) / 4;
    const bool flag = i / 400 % 2 == 1;
    const int word = i / 800;
    Trial& trial = trials.emplace_back(Trial{{{"whole", whole},
                                              {"real", real},
                                              {"flag", flag},
                                              {"word", std::array{"a", "b", "c"}[word]}}});
    const double ms = 1 + std::abs(whole - 13) * 0.1 + std::abs(real - 1.125) + (flag ? 0 : 0.5) +
                      (word == 1 ? 0 : 0.7);
    trial.status = whole < 8 ? Status::crashed : Status::ok;
    if (whole >= 8) trial.timing = Timing{ms, ms, ms, 1};
  }
  return trials;
}

Results searched(const Replay& replay, const SearchOptions& options, std::size_t in_flight = 1) {
  Observer silent;
  return replay.run(options, in_flight, silent);
}

std::vector<std::string> order_of(const Results& results) {
  std::vector<std::string> order;
  order.reserve(results.trials.size());
  for (const Trial& trial : results.trials) order.push_back(describe(trial.parameters));
  return order;
}

TEST_SUITE("unit") {
  TEST_CASE("each strategy offers each configuration once, and a seed fixes the order") {
    std::vector<Trial> part = bowl();
    part.resize(350);
    const Replay replay(part);
    for (const auto kind : {StrategyKind::exhaustive, StrategyKind::random, StrategyKind::model}) {
      for (const std::size_t in_flight : {1, 16, 500}) {
        const std::vector<std::string> order = order_of(searched(replay, {kind}, in_flight));
        CHECK(std::set(order.begin(), order.end()).size() == part.size());
        CHECK(order == order_of(searched(replay, {kind}, in_flight)));
      }
    }
    CHECK(order_of(searched(replay, {.budget = 9})) !=
          order_of(searched(replay, {.budget = 9, .seed = 1})));
  }

  TEST_CASE("the model finds an optimum, and keeps away from failures") {
    const Replay replay(bowl());
    std::size_t passed = 0;
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      const Results results =
          searched(replay, {.budget = 100, .seed = seed}, seed % 2 == 0 ? 1 : 16);
      CHECK(results.best()->timing.time == 1);
      passed += results.ranking().size();
    }
    // By chance, 300 would pass, give or take 11.
    CHECK(passed > 360);
  }

  TEST_CASE("a strategy's choices depend only on the times that it asked for") {
    std::vector<Trial> trials = bowl();
    const std::vector<std::string> order = order_of(searched(Replay(trials), {.budget = 40}));
    for (Trial& trial : trials) {
      if (std::ranges::count(order, describe(trial.parameters)) == 0)
        trial.timing = Timing{0.1, 0.1, 0.1, 1};
    }
    std::reverse(trials.begin(), trials.end());
    CHECK(order_of(searched(Replay(trials), {.budget = 40})) == order);
  }

  TEST_CASE("a warm start helps, and a misleading one does not trap the search") {
    const Replay replay(bowl());
    Recording prior{"prior", bowl()};
    CHECK(searched(replay, {.budget = 3, .warm_start = {prior}}).best()->timing.time == 1);
    for (Trial& trial : prior.trials) {
      if (trial.timing) trial.timing->time = 1 / trial.timing->time;
    }
    CHECK(searched(replay, {.budget = 100, .warm_start = {prior}}).best()->timing.time == 1);
  }

  TEST_CASE("by default a small space is searched whole, and a large one until it stops paying") {
    const Replay replay(bowl());
    const Results results = searched(replay, {});
    CHECK(results.stop_reason == StopReason::converged);
    CHECK(results.best()->timing.time == 1);
    CHECK(plan_search({.budget = 2400}, replay.space()).strategy == StrategyKind::exhaustive);
    CHECK_FALSE(plan_search({StrategyKind::exhaustive}, replay.space()).time_limit_s);
    CHECK(plan_search({StrategyKind::random}, replay.space()).time_limit_s == 30);
  }

  TEST_CASE("more effort searches for longer, and a limit takes its place") {
    const Replay replay(bowl());
    const auto trials_with = [&](const SearchOptions& options) {
      return searched(replay, options).trials.size();
    };
    const std::size_t normal = trials_with({});
    CHECK(trials_with({.effort = Effort::quick}) < normal);
    CHECK(normal < 300);
    CHECK(trials_with({.effort = Effort::thorough}) > 600);
    CHECK(trials_with({.budget = 200, .effort = Effort::quick}) == 200);
  }

  TEST_CASE("a search goes on while it gains, and stops soonest where a trusted start holds") {
    const auto stops_after = [](std::size_t trusted_picks, int gains_until) {
      StopRule rule(Effort::normal, 8000, trusted_picks);
      int trials = 0;
      for (; !rule.is_met(); ++trials) rule.add(std::pow(0.99, std::min(trials, gains_until)));
      return trials;
    };
    CHECK(stops_after(0, 0) == 200);
    CHECK(stops_after(0, 399) == 600);
    CHECK(stops_after(10, 9) == 50);
    CHECK(stops_after(10, 14) == 101);
    CHECK(stops_after(10, 60) == 200);
  }

  TEST_CASE("a start that predicts badly is not trusted, however near it is") {
    const auto stops_after = [](double skill) {
      StopRule rule(Effort::normal, 8000, 10);
      rule.set_prior_skill(skill);
      int trials = 0;
      for (; !rule.is_met(); ++trials) rule.add(1);
      return trials;
    };
    CHECK(stops_after(0.9) == 50);
    CHECK(stops_after(0.5) == doctest::Approx(110).epsilon(0.01));
    CHECK(stops_after(0) == 200);
  }

  TEST_CASE("trials in flight count towards the end of a search as if they gained nothing") {
    StopRule rule(Effort::normal, 8000, 10);
    for (int trials = 0; trials < 45; ++trials) rule.add(1);
    CHECK(!rule.is_met(4));
    CHECK(rule.is_met(5));
  }

  TEST_CASE("a pooled warm start first tries what does well everywhere, by its weights") {
    const auto recording = [](std::array<double, 3> times, double weight) {
      Recording made{.file = "prior", .weight = weight};
      for (int i = 0; i < 40; ++i) {
        const double ms = i < 3 ? times.at(i) : 10;
        made.trials.push_back({.parameters = {{"p", i}}, .timing = Timing{ms, ms, ms, 1}});
      }
      return made;
    };
    const Replay replay(recording({1, 1, 1}, 1).trials);
    const auto first_pick = [&](double weight) {
      return order_of(searched(
          replay, {.budget = 1,
                   .warm_start = {recording({1, 1.2, 9}, weight), recording({9, 1.2, 1}, 1)}}))[0];
    };
    CHECK(first_pick(1) == "p=1");
    CHECK(first_pick(100) == "p=0");
  }
}

}  // namespace
}  // namespace hiptune::testing
