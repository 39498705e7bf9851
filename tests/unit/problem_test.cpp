#include "engine/fingerprint.hpp"
#include "results/journal_history.hpp"
#include "tests/support/problems.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

Instance instance_of(const Problem& problem) { return {validate(problem.definition()), {}, {}}; }

/// Leaves out the parts that are not the problem's.
std::map<std::string, std::string> problem_fingerprint(const Problem& problem) {
  const Instance instance = instance_of(problem);
  const Fingerprint parts =
      fingerprint_of(instance, {.precision = instance.precision(), .method = TimingMethod{}});
  std::map<std::string, std::string> own(parts.begin(), parts.end());
  for (const char* name : {"the source", "the compiler", "the device"}) own.erase(name);
  return own;
}

TEST_SUITE("unit") {
  TEST_CASE("setters change a T1 problem") {
    Problem problem = Problem::load("tests/cases/styles/kernel_tuner.json");
    const std::string name = problem.definition().parameters.at(0).name;
    problem.parameter(name, {32, 64, 128})
        .constraint(name + " < 100")
        .size("problem_size_x", 77)
        .flops(5);
    const Instance instance = instance_of(problem);
    CHECK(instance.space().parameters().at(0).values == Value::List{32, 64, 128});
    CHECK(instance.problem().constraints.back().text() == name + " < 100");
    CHECK_HAS(describe(instance.sizes()), "problem_size_x=77");
    CHECK(instance.throughput().value().amount == 5);
    CHECK_HAS(complaint_of([&] { instance_of(problem.constraint("nonsense")); }),
              "unknown name 'nonsense'");
  }

  TEST_CASE("every built-in tuner loads by its name") {
    std::vector<std::string> names = built_in_tuners();
    for (const Tuner& tuner : built_in_host_tuners()) names.push_back(tuner.name);
    CHECK(std::ranges::count(names, "spmv") == 1);
    for (const std::string& name : names) CHECK(load_problem(name).is_verified());
    CHECK_HAS(complaint_of([] { Problem::load("smpv"); }), "did you mean 'spmv'");
  }

  TEST_CASE("a problem that is written and read again is the same problem") {
    std::vector<std::string> names = built_in_tuners();
    names.insert(names.end(), {"tests/cases/styles/filter.json", "tests/cases/styles/halves.json"});
    for (const std::string& name : names) {
      INFO(name);
      const Problem problem = Problem::load(name);
      const Problem again = Problem::parse(problem.file_text(), problem.definition().origin);
      CHECK(again.file_text() == problem.file_text());
      if (name.ends_with(".json") || name == "xaxpy")
        CHECK(problem_fingerprint(again) == problem_fingerprint(problem));
    }
  }

  TEST_CASE("a setter's fault is thrown when the problem is used, and names its place") {
    Problem problem("mine", "tests/cases/scale.hip");
    problem.scalar("n", "int32", 1).buffer("x", "flaot32", 1, "input").constraint("1 +");
    CHECK_HAS(complaint_of([&] { problem.definition(); }), "mine: arguments[1].type: unknown type");
  }

  TEST_CASE("a problem can be given as typed values") {
    const Problem problem(ProblemDefinition{
        .name = "typed",
        .source = "tests/cases/scale.hip",
        .sizes = {{"n", 100}},
        .parameters = {{"BLOCK", "[64, 128]"}},
        .arguments = {{"n", ScalarArgument{ElementType::int32, "n"}},
                      {"y", BufferArgument{ElementType::float32, "n", Role::output}}},
        .launches = {{.kernel = "scale", .block = {"BLOCK"}, .grid = {"ceil_div(n, BLOCK)", 3}}}});
    const LaunchSpec launch = instance_of(problem).tuned_workload({{"BLOCK", 64}}).launches.at(0);
    CHECK(launch.grid == Extent{2, 3, 1});
    CHECK(launch.arguments.at(1).buffer == "y");
  }

  TEST_CASE("journals that version 0.1 wrote still match their problems") {
    const Json stored = Json::parse(read_text("tests/formats/fingerprints-1.json", kMiB));
    REQUIRE(stored.size() == 3);
    for (const auto& entry : stored.items()) {
      const JournalHistory history(json_text({{"format", 1}, {"fingerprint", entry.value()}}),
                                   entry.key());
      const auto parts = problem_fingerprint(Problem::load(entry.key()));
      CHECK_MESSAGE(history.differences({parts.begin(), parts.end()}).empty(), entry.key());
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
