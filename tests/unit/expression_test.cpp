#include "problem/expression.hpp"

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

std::string evaluated(const std::string& text) {
  return Expression(text, "here").evaluate(Scope{{"n", 10}, {"word", "abc"}}).literal();
}

TEST_SUITE("unit") {
  TEST_CASE("expressions have Python's meaning") {
    for (const auto& [text, value] : std::map<std::string, std::string>{
             {"-7 // 2", "-4"},
             {"-7 % 3", "2"},
             {"7 / 2", "3.5"},
             {"-2 ** 2", "-4"},
             {"2 ** 3 ** 2", "512"},
             {"2 ** -1", "0.5"},
             {"1 < n <= 10", "True"},
             {"3 > 2 > 2", "False"},
             {"0 or n", "10"},
             {"0 and 1 // 0", "0"},
             {"not n == 3", "True"},
             {"1 if n > 20 else 2", "2"},
             {"True + True", "2"},
             {"word == 'abc'", "True"},
             {"n in [1, 10]", "True"},
             {"n not in (1, 2)", "True"},
             {"1 << 4 | 3 & 6", "18"},
             {"ceil_div(n, 4)", "3"},
             {"max(1, n, 3) - min([4, 2])", "8"},
             {"[2**i for i in range(5) if i != 1] + [0]", "[1, 4, 8, 16, 0]"}}) {
      CHECK(evaluated(text) == value);
    }
  }

  TEST_CASE("a bad or costly expression is refused with its place") {
    for (const std::string& text : std::vector<std::string>{
             "1 +", "n // 0", "m", "word + 1", "range(10**12)", "9**9**9", "2**62 * 4",
             "__import__('os')", "[[1 for i in range(60000)] for j in range(60000)]",
             std::string(100'000, '(')}) {
      CHECK_HAS(complaint_of([&] { evaluated(text); }), "here");
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
