// Lists of shapes, ranges, and the choice of a portfolio.
#include "engine/option_values.hpp"
#include "sweep/sweep_points.hpp"
#include "tests/support/records.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

std::string points_of(const std::string& csv, SweepOptions sweep = {}) {
  const Sandbox box;
  box.write("shapes.csv", csv);
  if (!csv.empty()) sweep.shapes = read_shapes(box.path("shapes.csv"));
  std::string text;
  std::vector<std::string> notes;
  for (const Shape& shape : sweep_points(sweep, {}, {Problem::load("xgemm")}, notes))
    text += fmt::format("{} x{};", describe(shape.sizes), shape.weight);
  return text;
}

std::vector<const Results*> pointers_to(const std::vector<Results>& runs) {
  std::vector<const Results*> pointers;
  pointers.reserve(runs.size());
  for (const Results& results : runs) pointers.push_back(&results);
  return pointers;
}

TEST_SUITE("unit") {
  TEST_CASE("shapes as people save them read as clean ones") {
    for (const char* csv :
         {"m,n,weight\n64,1000,1\n8,2,0.5\n",
          "\uFEFFM;N;Weight\r\n\r\n64;1E+03;\r\n8;2;0,5\r\n;;\r\n",
          "name\tm\tn\tweight\n\"q, k\"\t64.0\t 1000\t1\nup\t8\t2\t.25\nagain\t8\t2\t.25"}) {
      CHECK(points_of(csv) == "m=64 n=1000 x1;m=8 n=2 x0.5;");
    }
  }

  TEST_CASE("bad shapes are refused with the line and the cause") {
    for (const auto& [csv, part] :
         std::map<std::string, std::string>{{"m,n\n", "a row for each shape"},
                                            {"64,64\n8,8\n", "line 1: expected a header"},
                                            {"My shapes\nm\n8\n", "with nothing above it"},
                                            {"m,n\n8\n", "line 2: 1 cells"},
                                            {"m,n\n8,\n", "line 2: n is ''"},
                                            {"m\n0\n", "m is '0', not a positive whole number"},
                                            {"m\n2.5\n", "m is '2.5', not a positive whole number"},
                                            {"m\n4.000\n", "set thousands apart"},
                                            {"m,n\n\"4,096\",1\n", "set thousands apart"},
                                            {"m,M\n1,2\n", "m is given twice"},
                                            {"m,rows\n1,2\n", "line 2: unknown size 'rows'"}}) {
      CHECK_HAS(complaint_of([&text = csv] { points_of(text); }), part);
    }
  }

  TEST_CASE("ranges are lists, steps or factors, and advance together unless they are crossed") {
    CHECK(size_range("1, 7,3", "").literal() == "[1, 7, 3]");
    CHECK(size_range("2:3:9", "").literal() == "[2, 5, 8]");
    CHECK(size_range("3:x2:24", "").literal() == "[3, 6, 12, 24]");
    CHECK(size_range("1:*2:9223372036854775807", "").list().size() == 63);
    CHECK_HAS(complaint_of([] { size_range("1:x1:2", ""); }), "at most 10000");
    const Assignment ranges{{"n", Value::List{1, 2}}, {"k", Value::List{3, 4}}};
    CHECK(points_of("m,weight\n9,2\n", {.ranges = ranges}) == "m=9 n=1 k=3 x2;m=9 n=2 k=4 x2;");
    CHECK(points_of("", {.ranges = ranges, .cross = true}) ==
          "n=1 k=3 x1;n=1 k=4 x1;n=2 k=3 x1;n=2 k=4 x1;");
  }

  TEST_CASE("a portfolio follows the weights, and gives up a compromise when it has room") {
    std::vector<Results> runs{run_with({{0, 1}, {1, 1.1}, {2, 4}}),
                              run_with({{0, 40}, {1, 11}, {2, 10}})};
    const Portfolio one = choose_portfolio(pointers_to(runs), 1);
    CHECK(describe(one.configurations.at(0)) == "P=1");
    CHECK(one.mean_slowdown == doctest::Approx(1.1));
    for (const std::size_t count : {2, 5}) {
      const Portfolio more = choose_portfolio(pointers_to(runs), count);
      CHECK(more.configurations.size() == 2);
      CHECK(more.mean_slowdown == 1);
    }
    runs[1].run.weight = 100;
    CHECK(describe(choose_portfolio(pointers_to(runs), 1).configurations.at(0)) == "P=2");
  }

  TEST_CASE("a portfolio never gives a shape what was wrong there") {
    const std::vector<Results> runs{run_with({{0, 1}, {1, 9}}), run_with({{0, kWrong}, {1, 1}}),
                                    run_with({{1, kWrong}, {2, 1}})};
    const Portfolio portfolio = choose_portfolio(pointers_to(runs), 1);
    CHECK(describe(portfolio.configurations.at(0)) == "P=1");
    CHECK_FALSE(portfolio.services.at(2).configuration);
  }
}

}  // namespace
}  // namespace hiptune::testing
