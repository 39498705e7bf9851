// What becomes of a configuration whose launches depend on it.
#include "tests/support/fake_search.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("unit") {
  TEST_CASE("an expression that fails for one configuration costs only that row") {
    for (const char* changes :
         {R"json({"launch": {"grid": ["6 // abs(ID - 1)"]}})json",
          R"json({"launch": {"block": ["abs(ID - 1) - 0.5 * (ID == 1)"]}})json",
          R"json({"launch": {"shared_bytes": "8 % (ID - 1)"}})json",
          R"json({"launch": {"when": "1 / (ID - 1)"}})json",
          R"json({"launch": {"repeat": "-1 if ID == 1 else 1"}})json",
          R"json({"compiler_options": [{"option": "-DX", "when": "1 // (ID - 1)"}]})json",
          R"json({"arguments": [{"name": "s", "type": "int8", "value": "300 * (ID == 1)"},
                                {"name": "out", "type": "float32", "count": 1, "role": "output"}]})json"}) {
      INFO(std::string(changes));
      FakeSearch fake;
      patch(fake.problem, changes);
      const Results results = fake.run(4);
      CHECK(trial_of(results, 1).status == Status::launch_failed);
      CHECK_HAS(trial_of(results, 1).message, "in \"");
      CHECK(results.ranking().size() == 3);
    }
  }

  TEST_CASE("an expression that fails for every configuration is bad input") {
    FakeSearch fake;
    patch(fake.problem.size("n", 1), R"json({"launch": {"grid": ["1 // (n - 1)"]}})json");
    CHECK_THROWS_AS(fake.run(4), InputError);
  }

  TEST_CASE("at a further size, the order of the constraints makes no difference") {
    const std::string guard = "n > ID";
    const std::string division = "64 % (n - ID) >= 0";
    for (const auto& order : {std::pair{guard, division}, {division, guard}}) {
      FakeSearch fake;
      fake.problem.size("n", 64)
          .also_check({{"n", 2}})
          .constraint(order.first)
          .constraint(order.second);
      const Results results = fake.run(4);
      CHECK(results.ranking().size() == 4);
      CHECK(trial_of(results, 2).skipped == std::vector<std::string>{"n=2"});
    }
    FakeSearch unguarded;
    unguarded.problem.size("n", 64).also_check({{"n", 2}}).constraint(division);
    const Results results = unguarded.run(4);
    CHECK(trial_of(results, 2).status == Status::launch_failed);
    CHECK(results.ranking().size() == 3);
  }

  TEST_CASE("the results file names the kernel that each configuration launches") {
    FakeSearch fake;
    fake.options.output = fake.box.path("out.json");
    patch(fake.problem, R"({"launch": {"when": "ID > 0"}})")
        .launch({.kernel = "other", .block = {1}, .grid = {1}, .when = "ID == 0"});
    fake.run(2);
    const Json file = Json::parse(fake.box.read("out.json"));
    CHECK(file["best_kernel"] == "other");
    for (const Json& row : file["results"])
      CHECK(row["kernel"] == (row["parameters"]["ID"] == 0 ? "other" : "k"));
  }
}

}  // namespace
}  // namespace hiptune::testing
