#include "problem/space/space.hpp"

#include <set>

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

std::vector<Parameter> counting_parameters(int count, int values) {
  std::vector<Parameter> parameters;
  for (int i = 0; i < count; ++i) {
    Parameter& parameter = parameters.emplace_back(Parameter{fmt::format("p{}", i), {}});
    for (int value = 1; value <= values; ++value) parameter.values.emplace_back(value);
  }
  return parameters;
}

TEST_SUITE("unit") {
  TEST_CASE("a space holds exactly what passes its constraints") {
    Random random(1);
    for (int round = 0; round < 40; ++round) {
      std::vector<Expression> constraints;
      for (std::size_t i = random_below(random, 4); i > 0; --i) {
        const auto any = [&] { return random_below(random, 5); };
        constraints.emplace_back(
            fmt::format("(p{} * p{} + n) % 3 != {} or p{} == 1", any(), any(), any() % 3, any()));
      }
      const Space space(counting_parameters(5, 3), constraints, {{"n", round}});
      const Space whole(counting_parameters(5, 3), {}, {});
      std::set<Config> wanted;
      for (auto config = whole.after({}); config; config = whole.after(config)) {
        Scope scope{{"n", round}};
        for (const auto& entry : whole.assignment(*config)) scope.insert(entry);
        const bool valid =
            std::ranges::all_of(constraints, [&](auto& c) { return c.evaluate(scope).truth(); });
        if (valid) wanted.insert(*config);
        CHECK(space.contains(*config) == valid);
      }
      std::multiset<Config> walked;
      for (auto config = space.after({}); config; config = space.after(config))
        walked.insert(*config);
      CHECK(std::ranges::equal(walked, wanted));
      CHECK(space.size() == static_cast<double>(wanted.size()));
      CHECK(wanted.contains(space.sample(random).value()));
    }
  }

  TEST_CASE("bounds rule out nothing that holds") {
    Random random(2);
    const auto any_of = [&](const std::vector<std::string>& texts) {
      return texts[random_below(random, texts.size())];
    };
    const auto term = [&] {
      const std::vector<std::string> leaves{"a", "b", "(a - 3)", "(b - a)", "2", "0.3", "2 ** 60"};
      const std::vector<std::string> operators{"+", "-", "*", "/", "//", "%"};
      std::string text = any_of(leaves);
      for (int i = 0; i < 2; ++i) text.append(" " + any_of(operators)).append(" " + any_of(leaves));
      return text;
    };
    const auto comparison = [&] {
      const std::string left = term();
      const std::string sign = any_of({"==", "!=", "<", "<=", ">", ">="});
      return fmt::format("{} {} {}", left, sign, term());
    };
    int ruled_out = 0;
    for (int round = 0; round < 5000; ++round) {
      std::string text = comparison();
      text += any_of({" and ", " or ", " and not "});
      const Expression condition(text + comparison());
      const std::vector<std::optional<Bounds>> bounds(condition.names().size(), Bounds{1, 5});
      if (!must_fail(condition, bounds)) continue;
      ++ruled_out;
      for (int i = 0; i < 25; ++i) {
        bool holds = false;
        complaint_of([&] {
          holds = condition.evaluate({{"a", 1 + i % 5}, {"b", 1 + i / 5}}).truth();
        });
        REQUIRE_MESSAGE(!holds, condition.text());
      }
    }
    CHECK(ruled_out > 50);
  }

  TEST_CASE("a request to stop ends the building of a space") {
    std::stop_source source;
    source.request_stop();
    CHECK_THROWS_AS(
        Space(counting_parameters(4, 256), {"p0 ^ p1 ^ p2 ^ p3 == 999"}, {}, source.get_token()),
        Interrupted);
  }

  TEST_CASE("a space too large to list is sampled") {
    const Space space(counting_parameters(12, 8),
                      {Expression("(p0+p1+p2+p3+p4+p5+p6+p7+p8+p9+p10+p11) % 4 == 0")}, {});
    CHECK_FALSE(space.listed());
    CHECK(space.size() == doctest::Approx(space.cartesian_size() / 4).epsilon(0.2));
    Random random(0);
    for (int i = 0; i < 100; ++i) {
      const Config config = space.sample(random).value();
      CHECK(std::accumulate(config.begin(), config.end(), 12) % 4 == 0);
    }
  }

  TEST_CASE("an empty space names the constraints that emptied it") {
    const Space space(counting_parameters(3, 4),
                      {Expression("p0 > 2"), Expression("p0 + p1 < 4"), Expression("p2 > 1")}, {});
    CHECK(space.size() == 0);
    CHECK(space.culprits() == std::vector<std::string>{"p0 > 2", "p0 + p1 < 4"});
  }
}

}  // namespace
}  // namespace hiptune::testing
