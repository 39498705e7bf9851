// What ordinary use must never overwrite, reuse or measure twice.
#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

constexpr const char* kRight = "y[i] = alpha * x[i];";
constexpr const char* kSweep =
    "hiptune sweep problem.json --backend cpu --output sweep --range n=256:256:512 --statistic min "
    "--iters 9";

bool has_file(const Sandbox& box, const std::string& name) {
  return std::filesystem::exists(box.path(name));
}

TEST_SUITE("recovery") {
  TEST_CASE("the last ten results are kept under numbered names") {
    const Sandbox box;
    write_modes(box, 1, kRight);
    box.tune("problem.json -n 64");
    const std::string first = box.read("out.json");
    CHECK_HAS(box.tune("problem.json -n 65"), "The earlier results are kept in out.json.1");
    CHECK(box.read("out.json.1") == first);
    CHECK_HAS(box.read("out.json.journal.1"), "n=64");
    for (int n = 66; n < 76; ++n) box.tune(fmt::format("problem.json -n {}", n));
    CHECK_FALSE(has_file(box, "out.json.1"));
    for (int copy = 2; copy <= 11; ++copy)
      CHECK(box.results(fmt::format("out.json.{}", copy))["sizes"]["n"] == 63 + copy);
  }

  TEST_CASE("runs with no winner displace no winner") {
    const Sandbox box;
    write_modes(box, 2, "y[i] = alpha * x[i] + MODE;");
    box.tune("problem.json --set MODE=0");
    CHECK_HAS(box.tune("problem.json --set MODE=1", 1), "Wrote out.json.1");
    CHECK(box.results()["best"]["parameters"]["MODE"] == 0);
    // The winner of another source is no answer, but it stays.
    write_modes(box, 1, "y[i] = 0;");
    for (int run = 0; run < 12; ++run) box.tune("problem.json", 1);
    CHECK(box.results()["best"].is_null());
    CHECK(box.run("grep -l best_parameters out.json.[0-9]*").output == "out.json.2\n");
  }

  TEST_CASE("a narrower run leaves the rows of an unfinished one to be resumed") {
    const Sandbox box;
    write_modes(box, 4, kRight);
    box.tune("problem.json --set MODE=0,1,2");
    box.run("sed -i '$d' out.json.journal");
    box.tune("problem.json --set MODE=0");
    CHECK_HAS(box.tune("problem.json"), "Resuming with 3 rows");
  }

  TEST_CASE("a value that is added to a finished run is all that is measured") {
    const Sandbox box;
    write_modes(box, 1, "y[i] = alpha * x[i]; if (i == 0) { volatile int m = MODE; (void)m; }");
    box.tune("problem.json --set MODE=1,2,3");
    for (const char* values : {"1,2,3,4", "0,1,2,3,4"}) {
      CHECK(occurrences(box.tune(fmt::format("problem.json --set MODE={}", values)),
                        "results match") == 1);
      CHECK_FALSE(box.results()["finalists"].empty());
    }
    CHECK(box.results()["trials"].size() == 5);
  }

  TEST_CASE("no command overwrites a file of another kind, and a file keeps its mode") {
    const Sandbox box;
    box.tune("scale.json --budget 1");
    box.run("hiptune db add db.json out.json --allow-cpu; cp out.json results.json");
    for (const std::string file : {"scale.hip", "scale.json", "db.json", "results.json"}) {
      const std::string before = box.read(file);
      for (const std::string command :
           {"tune scale.json --backend cpu --output ", "check scale.json --backend cpu --output ",
            "replay out.json --output ", "tune scale.json --backend cpu --trace ",
            "report out.json --format md --output ", "db export db.json --output "}) {
        const bool writes_results = command.find("--output") != std::string::npos &&
                                    !command.starts_with("report") && !command.starts_with("db");
        if (file == "results.json" && writes_results) continue;
        const Outcome outcome = box.run(fmt::format("hiptune {}{}", command, file));
        CHECK_MESSAGE(outcome.code == 2, command, file);
        CHECK_HAS(outcome.output, "would be overwritten");
      }
      if (file != "db.json")
        CHECK(box.run(fmt::format("hiptune db add {} out.json --allow-cpu", file)).code == 2);
      CHECK(box.read(file) == before);
    }
    box.run("chmod 640 out.json db.json");
    box.tune("scale.json --budget 1");
    CHECK(
        box.run(
               "hiptune db add db.json out.json --allow-cpu >log; stat -c %a out.json{,.1} db.json")
            .output == "640\n640\n640\n");
  }

  TEST_CASE("sweeps that differ in a size or a scalar write different files") {
    const Sandbox box;
    write_modes(box, 1, kRight, R"({"sizes": {"m": 1}})");
    for (const char* flags : {"--size m=1", "--size m=2", "--arg alpha=3", "--size m=2"})
      REQUIRE(box.run(fmt::format("{} {}", kSweep, flags)).code == 0);
    CHECK(box.run("cd sweep; LC_ALL=C ls *n256*.json").output ==
          "hiptune_scale_32_n256.json\nhiptune_scale_32_n256_alpha3.json\n"
          "hiptune_scale_32_n256_m2.json\n");
  }

  TEST_CASE("a resumed sweep keeps only the points that nothing has outdated") {
    const Sandbox box;
    // Mode 1 is the faster, and the header decides whether it is right.
    write_modes(box, 2, R"(if (MODE == 0) for (volatile int slow = 0; slow < 200; ++slow) {}
      y[i] = alpha * x[i] + MODE * FAULT;)");
    box.write("problem.hip", "#include \"fault.h\"\n" + box.read("problem.hip"));
    box.write("fault.h", "#define FAULT 0\n");
    // A folder in the place of its journal keeps the second point from finishing.
    box.run("mkdir -p sweep/hiptune_scale_32_n512.json.journal");
    REQUIRE(box.run(kSweep).code != 0);
    CHECK_HAS(box.run(kSweep).output, "hiptune_scale_32_n256.json is finished");
    const std::string point = "sweep/hiptune_scale_32_n256.json";
    CHECK(box.results(point)["best"]["parameters"]["MODE"] == 1);
    box.write("fault.h", "#define FAULT 1\n");
    CHECK_HAS(box.run(kSweep).output, "may be out of date");
    CHECK(box.results(point)["best"]["parameters"]["MODE"] == 0);
  }

  TEST_CASE("a failure of the machine fails the run, and leaves no row") {
    const Sandbox box(Caching::own);
    write_modes(box, 3, "y[i] = alpha * x[i] + 0 * MODE;");
    box.write("compiler", R"(#!/bin/sh
      if [ "$1" != --version ] && [ -e full ] && grep -q 'define MODE 1' "$1"; then
        echo 'fatal error: error writing to cc.s: No space left on device'; exit 1
      fi
      exec g++ "$@")");
    const std::string tune =
        "HIPTUNE_CXX=$PWD/compiler hiptune tune problem.json --backend cpu --output out.json";
    const Outcome failed = box.run("chmod +x compiler; touch full; " + tune);
    CHECK(failed.code == 1);
    CHECK_HAS(failed.output, "because of this machine");
    CHECK(occurrences(box.run("cat out.json out.json.journal").output, "compile_failed") == 0);
    REQUIRE(box.run("rm full; " + tune).code == 0);
    CHECK(box.trials_by("MODE")[1]["status"] == "ok");
  }

  TEST_CASE("gzip is read, other packings are named, and a huge file is refused unread") {
    const Sandbox box;
    box.write("times.csv", "x,time_ms\n1,2\n2,1\n");
    box.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 2\n");
    box.write("zstd", std::string("\x28\xb5\x2f\xfd\x04\x58\x09\0\0x", 10));
    box.tune("scale.json --budget 1");
    box.run(
        "tar czf a.tar.gz a.mtx; gzip times.csv a.mtx out.json; head -c 30 out.json.gz >cut.gz");
    const std::string spmv = "hiptune_spmv --backend cpu --budget 1 --matrix ";
    for (const auto& [command, part] : std::map<std::string, std::string>{
             {"hiptune replay times.csv.gz", "Best parameters: x=2"},
             {"hiptune db add db.json out.json.gz --allow-cpu", "Added scale"},
             {spmv + "a.mtx.gz", "results match"},
             {spmv + "a.tar.gz", "tar archive"},
             {"hiptune replay zstd", "Zstandard"},
             {"hiptune replay cut.gz", "damaged or cut short"}}) {
      CHECK_HAS(box.run(command).output, part);
    }
    for (const std::string& command :
         {spmv, std::string("hiptune replay "), std::string("hiptune tune "),
          std::string("hiptune db list "), std::string("hiptune report ")}) {
      CHECK_HAS(
          box.run(fmt::format("truncate -s 20G huge.json; ulimit -v 2000000; {}huge.json", command))
              .output,
          "huge.json: larger than the limit");
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
