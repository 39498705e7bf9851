#include "hiptune/expression.hpp"

#include "problem/space/config.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

std::string evaluated(const std::string& text) {
  return Expression(text, "here").evaluate(Scope{{"n", 10}, {"word", "abc"}}).literal();
}

std::string random_expression(Random& random, int depth) {
  static const std::vector<std::string> kLeaves{"0",  "1",   "2",    "3", "7",
                                                "64", "0.5", "2.25", "n", "True"};
  static const std::vector<std::string> kForms{"@ + @",
                                               "@ - @",
                                               "@ * @",
                                               "@ / @",
                                               "@ // @",
                                               "@ % @",
                                               "(@)",
                                               "-@",
                                               "(@) ** 2",
                                               "2 ** -(@ % 4)",
                                               "(@ << 3)",
                                               "(@ >> 1)",
                                               "(@ & @)",
                                               "(@ | @ ^ @)",
                                               "(@ < @ <= @)",
                                               "(@ == @)",
                                               "(@ != @ > @)",
                                               "(@ and @ or @)",
                                               "(not @)",
                                               "(@ if @ else @)",
                                               "abs(@)",
                                               "int(@)",
                                               "min(@, @)",
                                               "max([@, @])",
                                               "[@, @][@ > 1]",
                                               "(@ in [1, @])",
                                               "len(range(int(@) % 9, 20, 3))",
                                               "sum([i * (@) for i in range(4) if i != 2])"};
  const std::vector<std::string>& choices = depth == 0 ? kLeaves : kForms;
  std::string text;
  for (const char c : choices[random_below(random, choices.size())])
    text += c == '@' ? random_expression(random, static_cast<int>(random_below(random, depth)))
                     : std::string(1, c);
  return text;
}

TEST_SUITE("unit") {
  TEST_CASE("random expressions give what Python gives, or fail where it does") {
    Random random(7);
    std::string lines;
    for (int i = 0; i < 5000; ++i) {
      const std::string text = random_expression(random, 4);
      std::string value = "None";
      complaint_of([&] { value = evaluated(text); });
      lines += fmt::format("{};{}\n", text, value);
    }
    const Sandbox box;
    box.write("lines", lines);
    box.write("judge.py", R"(
values = 0
for line in open("lines"):
    text, ours = line.split(";")
    try:
        wanted = eval(text, {"n": 10})
    except (ArithmeticError, TypeError):
        wanted = None
    values += wanted is not None
    if wanted != eval(ours) or isinstance(wanted, float) != isinstance(eval(ours), float):
        print(text, "is", wanted, "and not", ours)
print(values > 4000))");
    CHECK(box.run("python3 -W ignore judge.py").output == std::string("True\n"));
  }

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
