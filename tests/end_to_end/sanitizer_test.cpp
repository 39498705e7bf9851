#include "tests/support/problems.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("engine") {
  TEST_CASE("the sanitizer finds planted faults of each kind") {
    const Sandbox box;
    CHECK(box.run("hiptune check planted.json --sanitize --output out.json").code == 1);
    std::map<int, Json> trials = box.trials_by("MODE");
    CHECK(trials[0]["status"] == "ok");
    for (const auto& [mode, part] : std::map<int, std::string>{
             {1,
              "out-of-bounds global read: x[300], of 300 elements, by thread 44 at planted.hip:8"},
             {2, "out-of-bounds global write: sums[-1]"},
             {3, "out-of-bounds shared write: byte 512 of the shared values"},
             {4, "byte 256 of dynamic shared memory, which has 256"},
             {5, "the write by thread 0 at planted.hip:10 races with the atomic"},
             {6, "missing barrier"},
             {7, "missing barrier: on byte 252 of the shared values"},
             {8, "divergent barrier: thread 0 waits at planted.hip:26, but thread 100 has ended"},
             {9, "waits at planted.hip:24, but thread 1 at planted.hip:26"},
             {10, "depends on the wave size: it passes with 32, but with 64: sums[0]"}}) {
      CHECK(trials[mode]["status"] == "wrong_result");
      CHECK_HAS(trials[mode]["message"], part);
    }
    CHECK(box.run("hiptune check planted.json --sanitize --set MODE=0").code == 0);
  }

  TEST_CASE("a reference with the same slip does not hide one that depends on the wave size") {
    const Sandbox box;
    box.run("sed -i 's/range(11)/[10]/' planted.json");
    CHECK_HAS(box.run("hiptune check planted.json --sanitize").output, "depends on the wave size");
  }
}

TEST_SUITE("kernels") {
  TEST_CASE("the sanitizer passes every built-in tuner" * kSlow) {
    const Sandbox box;
    std::vector<std::string> problems = built_in_tuners();
    for (const char* variant : {"xgemm --precision 16 --seed 1", "xgemm --precision 64 --seed 2"})
      problems.emplace_back(variant);
    for (const std::string& problem : problems) {
      const Outcome outcome =
          box.run("hiptune check --sanitize --budget 2 --timeout 60 " + problem);
      CHECK_MESSAGE(outcome.code == 0, outcome.output);
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
