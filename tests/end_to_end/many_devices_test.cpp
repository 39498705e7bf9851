#include <set>

#include "tests/end_to_end/modes.hpp"
#include "tests/end_to_end/mpirun.hpp"

namespace hiptune::testing {
namespace {

const std::string kStandIn = kWithStandIn + std::string(" STAND_IN_DEVICES=");

std::set<std::string> devices_used(const Sandbox& box) {
  std::set<std::string> devices;
  const Json results = box.results();
  for (const Json& trial : results["trials"]) {
    if (trial.contains("device")) devices.insert(trial["device"]);
  }
  return devices;
}

/// Each launch takes long enough that a second configuration finds the first device busy. It
/// sleeps, to leave the cores to other tests. The code for AMD is compiled, but the stand-in never
/// runs it.
void write_slow_modes(const Sandbox& box, int count) {
  write_modes(box, count, R"(y[i] = alpha * x[i];
#ifndef __AMDGCN__
    if (i == 0) usleep(100000 + MODE);
#endif)");
  box.write("problem.hip", "extern \"C\" int usleep(unsigned);" + box.read("problem.hip"));
}

TEST_SUITE("mpi" * doctest::skip(!has_mpi())) {
  TEST_CASE("1, 2 and 4 ranks give the verdicts of one process") {
    const Sandbox box;
    const auto verdicts = [&] {
      std::string all;
      for (auto& [mode, trial] : box.trials_by("MODE"))
        all += fmt::format("{} {} {}\n", mode, trial["status"].dump(), trial["message"].dump());
      return all;
    };
    box.tune("faults.json --timeout 2");
    const std::string alone = verdicts();
    for (const int ranks : {1, 2, 4}) {
      // The other ranks start where the problem's files are not.
      const std::string tune =
          "hiptune tune faults.json --backend cpu --timeout 2 --output out.json --mpi";
      const Outcome outcome = box.run(
          fmt::format("rm out.json; {} -n 1 {} {}", kMpirun, tune,
                      ranks == 1 ? "" : fmt::format(": -n {} -wdir / {}", ranks - 1, tune)));
      REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
      CHECK(verdicts() == alone);
      CHECK(devices_used(box).size() == (ranks == 1 ? 0 : ranks));
    }
    CHECK(box.run(fmt::format("{} -n 2 hiptune_xaxpy --mpi --nonsense", kMpirun)).code == 2);
  }

  TEST_CASE("a job whose rank is killed resumes whole, with another number of ranks" * kSlow) {
    const Sandbox box;
    write_slow_modes(box, 12);
    const std::string tune =
        "hiptune tune problem.json --backend cpu --iters 1 --warmup 0 --output out.json --mpi";
    box.run(
        fmt::format(R"({0} -n 2 {1} : -n 1 bash -c 'echo $$ >victim; exec {1}' >log 2>&1 & job=$!
      until grep -q 'results match' log || ! kill -0 $job; do sleep 0.01; done; kill -KILL $(cat victim); wait $job)",
                    kMpirun, tune));
    const Outcome outcome = box.run(fmt::format("{} -n 2 {}", kMpirun, tune));
    CHECK_HAS(outcome.output, "Resuming with");
    std::map<int, Json> trials = box.trials_by("MODE");
    CHECK(trials.size() == 12);
    for (auto& [mode, trial] : trials) CHECK(trial["status"] == "ok");
  }

  TEST_CASE("ranks share out a node's devices, and one with none compiles" *
            doctest::skip(!has_backend("amd"))) {
    const Sandbox box;
    const std::string tune =
        "hiptune tune scale.json -n 64 --cache warm --iters 1 --threads 1 --output out.json --mpi";
    const Outcome outcome =
        box.run(fmt::format("{0} -n 1 {1} {2} : -n 3 {1}a,a {2}", kMpirun, kStandIn, tune));
    CHECK_HAS(outcome.output, "Devices: 2. Compile workers: 4");
    CHECK(occurrences(outcome.output, "results match") == 8);
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("one search uses four devices, and refuses a mix of models" * kSlow) {
    const Sandbox box;
    write_slow_modes(box, 8);
    const auto tune = [&](const std::string& devices, const std::string& chosen) {
      return box.run(
          fmt::format("{}{} hiptune tune problem.json --iters 1 --warmup 0 --cache warm --output "
                      "out.json --device {}",
                      kStandIn, devices, chosen));
    };
    // Fills the cache: while compiling is slower than a launch, one device keeps up alone.
    REQUIRE(tune("a", "0").code == 0);
    box.run("rm report");
    CHECK(tune("a,b,a", "2,0").code == 0);
    CHECK(devices_used(box).size() == 2);
    CHECK(occurrences(tune("a,a,a,a", "all").output, "results match") == 8);
    CHECK(devices_used(box).size() == 4);
    CHECK(box.read("report").starts_with("0 handles left\n0 handles left\n"));
    CHECK_HAS(tune("a,b,a", "all").output, "times of different models cannot be compared");
    CHECK(tune("a,a", "0,2").code == 2);
  }
}

}  // namespace
}  // namespace hiptune::testing
