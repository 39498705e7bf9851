#include "strategies/warm_start_from_sizes.hpp"

#include "tests/support/problems.hpp"
#include "tests/support/results_sample.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("unit") {
  TEST_CASE("a later size first tries the fastest, and the leaders of each shape of launch") {
    const Sandbox box;
    box.problem(
        R"json({"parameters": {"BLOCK": "list(range(1, 40))", "ITEMS": null}, "constraints": ["BLOCK != 2"],
      "launch": {"block": [64], "grid": ["1 + BLOCK // 15"]}})json");
    std::vector<std::pair<int, double>> times;
    for (int block = 1; block < 40; ++block)
      times.emplace_back(block, block < 30 ? 100 + block : 200);
    box.write("earlier.json", results_sample("A", "gfx906", 64, times).dump());
    const Instance instance(load_problem(box.path("problem.json")), {}, {});
    const Results earlier = read_results(box.path("earlier.json"));
    SearchOptions options;
    warm_start_from_sizes({&earlier}, instance, options);
    std::vector<std::int64_t> blocks;
    blocks.reserve(options.first.size());
    for (const Assignment& parameters : options.first)
      blocks.push_back(parameters[0].second.integer());
    CHECK(blocks == std::vector<std::int64_t>{1, 3, 4, 5, 6, 7, 8, 9, 15, 16});
    CHECK(options.warm_start.at(0).trials.size() == 39);
  }
}

}  // namespace
}  // namespace hiptune::testing
