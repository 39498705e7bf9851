#include <sys/wait.h>

#include <csignal>
#include <set>
#include <thread>

#include "problem/space/config.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"
#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

constexpr const char* kTune =
    "hiptune tune problem.json --backend cpu --output out.json --threads 1";
/// Mode 2 hangs while the file `hang` exists, and says so by making the file `hanging`.
constexpr const char* kHangsOnRequest = R"(y[i] = alpha * x[i] + 0 * MODE;
  if (i == 0) { volatile int mode = MODE; (void)mode; }
  if (MODE == 2 && i == 0 && access("hang", 0) == 0) for (creat("hanging", 0600); clock64() > 0;) {})";

void write_hanging(const Sandbox& box) {
  write_modes(box, 4, kHangsOnRequest);
  box.write("problem.hip", "extern \"C\" int access(const char*, int), creat(const char*, int);" +
                               box.read("problem.hip"));
  box.write("hang", "");
}

/// Runs `action` while the tuner, whose id is in $tuner, is in the hanging kernel.
Outcome while_hanging(const Sandbox& box, const std::string& action,
                      const std::string& flags = "") {
  return box.run(fmt::format(R"(rm -f hanging; {} --timeout 60 {} >log 2>&1 & tuner=$!
    until [ -e hanging ] || ! kill -0 $tuner; do sleep 0.01; done; {}; wait $tuner)",
                             kTune, flags, action));
}

/// Leaves the journal as a kill does that comes before the launch is overdue, however slow the
/// machine.
void kill_while_hanging(const Sandbox& box) {
  box.run("cat out.json.journal >earlier");
  const std::string launch = R"(launching":{"MODE":2)";
  const std::size_t launches = occurrences(box.read("earlier"), launch) + 1;
  while_hanging(box, "kill -KILL $tuner");
  if (occurrences(box.read("out.json.journal"), launch) > launches)
    box.run("sed -i '$d' out.json.journal");
}

std::vector<int> children_of(const Sandbox& box, int parent) {
  std::vector<int> children;
  const std::string list = box.run(fmt::format("pgrep -P {} hiptune-", parent)).output;
  for (const std::string_view line : split(list, '\n')) {
    if (!line.empty()) children.push_back(std::stoi(std::string(line)));
  }
  return children;
}

TEST_SUITE("recovery") {
  TEST_CASE("an interrupt saves the best so far, and the same command resumes") {
    for (const std::string signal : {"INT", "TERM"}) {
      const Sandbox box;
      write_hanging(box);
      CHECK(while_hanging(box, "grep -c 'results match' log; kill -" + signal + " $tuner",
                          "--trace trace")
                .output == "2\n");
      CHECK(while_hanging(box, "kill -" + signal + " $tuner").code == 130);
      CHECK(box.results()["stopped"] == "interrupted");
      CHECK(box.results()["best"]["parameters"]["MODE"] < 2);
      CHECK_HAS(box.read("trace"), "TIMING:compile:");
      box.run("rm hang");
      const std::string output = box.tune("problem.json --threads 2");
      CHECK_HAS(output, "Resuming with 2 rows");
      CHECK(occurrences(output, "results match") == 2);
      CHECK(box.trials_by("MODE")[2]["status"] == "ok");
      CHECK(occurrences(box.tune("problem.json"), "results match") == 4);
    }
  }

  TEST_CASE("no worker outlives a killed tuner") {
    const Sandbox box;
    write_hanging(box);
    const Outcome outcome =
        while_hanging(box, R"sh(workers=$(pgrep -d, -P $tuner); kill -KILL $tuner
      for i in $(seq 500); do ps -o stat= -p $workers | grep -qv Z || break; sleep 0.01; done
      echo "had ${workers//[0-9]/} left $(ps -o stat= -p $workers | grep -cv Z)")sh");
    CHECK_HAS(outcome.output, "had , left 0");
  }

  TEST_CASE("a kill and a torn line cost no row") {
    const Sandbox box;
    write_hanging(box);
    kill_while_hanging(box);
    box.run(R"(rm hang; printf '{"trial":{"param' >>out.json.journal)");
    CHECK_HAS(box.tune("problem.json"), "Resuming with 2 rows");
    CHECK(box.trials_by("MODE")[2]["status"] == "ok");
  }

  TEST_CASE("what took the machine down is not launched again") {
    const Sandbox box;
    write_hanging(box);
    SUBCASE("it was overdue") {
      while_hanging(
          box,
          R"sh(until [ $(grep -c 'launching":{"MODE":2' out.json.journal) = 2 ]; do sleep 0.05; done; kill -KILL $tuner)sh");
    }
    SUBCASE("the machine has booted since") {
      kill_while_hanging(box);
      box.run(R"(sed -i 's/"boot":"/&old/' out.json.journal)");
    }
    SUBCASE("it happened twice") {
      kill_while_hanging(box);
      kill_while_hanging(box);
    }
    box.run("rm hanging");
    box.tune("problem.json");
    CHECK(box.trials_by("MODE")[2]["status"] == "crashed");
    CHECK_FALSE(std::filesystem::exists(box.path("hanging")));
  }

  TEST_CASE("rows are reused only where nothing that they depend on has changed") {
    const Sandbox box;
    write_hanging(box);
    while_hanging(box, "kill -TERM $tuner");
    box.run("rm hang; cp out.json.journal unfinished");
    const auto rerun = [&](const std::string& flags) {
      box.run("cp unfinished out.json.journal");
      return box.tune("problem.json " + flags);
    };
    CHECK_HAS(rerun("--budget 3 --seed 5"), "Resuming with 2 rows");
    CHECK_HAS(rerun("--set MODE=0,3"), "Resuming with 1 row");
    CHECK(occurrences(rerun("--fresh"), "results match") == 4);
    CHECK_HAS(rerun("-n 64"), "differs in the sizes");
    CHECK(box.read("out.json.journal.old") == box.read("unfinished"));
    CHECK_HAS(rerun("-alpha 3"), "differs in the data");
    CHECK_HAS(rerun("--cache warm"), "differs in the timing method");
    CHECK_HAS(rerun("--wave-size 64"), "differs in the device");
    box.write("problem.hip", box.read("problem.hip") + "\n// changed");
    CHECK_HAS(rerun(""), "differs in the source");
    box.run("sed -i '2s/.*/damaged/' out.json.journal");
    CHECK_HAS(box.tune("problem.json", 2), "out.json.journal: line 2");
  }

  TEST_CASE("a larger budget carries on from a finished run") {
    const Sandbox box;
    box.tune("scale.json --budget 3");
    CHECK(occurrences(box.tune("scale.json --budget 5"), "results match") == 2);
    CHECK(occurrences(box.tune("scale.json --budget 5"), "results match") == 5);
  }

  TEST_CASE("two runs on one output, a closed pipe and a full disk each get a message") {
    const Sandbox box;
    write_hanging(box);
    CHECK_HAS(while_hanging(box, kTune + std::string("; echo code $?; kill $tuner")).output,
              "another run is writing out.json; wait for it, or choose another --output\ncode 1");
    const std::string scale = "hiptune tune scale.json --backend cpu";
    CHECK_HAS(box.run(scale + " | head -1; echo code ${PIPESTATUS[0]}").output,
              "standard output: Broken pipe\ncode 1");
    CHECK_HAS(box.run(scale + " >/dev/full; echo code $?").output,
              "No space left on device\ncode 1");
    CHECK_HAS(box.run(scale + " --trace /dev/full; echo code $?").output,
              "No space left on device\ncode 1");
    // The code is cached by now, so only the journal meets the limit.
    const std::string before = box.read("hiptune_scale_32.json");
    const Outcome limited = box.run("(ulimit -f 0; " + scale + ")");
    CHECK(limited.code == 1);
    CHECK_HAS(limited.output, "cannot write hiptune_scale_32.json.journal");
    CHECK(box.read("hiptune_scale_32.json") == before);
  }

  TEST_CASE("a compiler that aborts or hangs costs one row") {
    const Sandbox box(Caching::own);
    write_modes(box, 5, "y[i] = alpha * x[i] + 0 * MODE;");
    box.write("compiler", R"(#!/bin/sh
      [ "$1" = --version ] || case $(grep 'define MODE' "$1") in
        *1) kill -ABRT $$ ;; *2) kill -ABRT $PPID ;; *3) sleep 600 ;; esac
      exec g++ "$@")");
    const Outcome outcome = box.run(
        fmt::format("chmod +x compiler; HIPTUNE_CXX=$PWD/compiler {} --compile-timeout 4", kTune));
    REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
    std::map<int, Json> trials = box.trials_by("MODE");
    for (const int mode : {1, 2}) {
      CHECK(trials[mode]["status"] == "compile_failed");
      CHECK_HAS(trials[mode]["message"], "signal 6");
    }
    CHECK(trials[3]["status"] == "timed_out");
    CHECK(trials[4]["status"] == "ok");
  }

  TEST_CASE("a device that stays unusable stops the run, which is saved") {
    const Sandbox box;
    box.problem(R"({"parameters": {"BLOCK": [64]}})", R"(
      extern "C" int access(const char*, int), creat(const char*, int);
      extern "C" __global__ void scale(int, float, float*, float* y) {
        if (ITEMS == 2) creat("broken", 0600);
        if (access("broken", 0) == 0) __trap();
        *y = 1;
      }
      extern "C" __global__ void scale_reference(int n, float a, float* x, float* y) { scale(n, a, x, y); })");
    CHECK_HAS(box.tune("problem.json --threads 1", 1), "the device stays unusable");
    CHECK(box.results()["stopped"] == "failed");
    CHECK(box.results()["best"]["parameters"]["ITEMS"] == 1);
  }

  TEST_CASE("50 kills of the tuner or a worker lose and repeat nothing" * kSlow) {
    constexpr int kKills = 50;
    constexpr int kConfigurations = 24;
    const Sandbox box(Caching::own);
    box.problem(
        R"json({"parameters": {"BLOCK": [64], "ITEMS": "list(range(1, 25))"}, "constraints": null})json");
    Random random(2026);
    for (int kills = 0; kills < kKills;) {
      box.run("rm -f out.json* log");
      for (bool finished = false; !finished;) {
        Subprocess tuner(
            {.command = box.command("echo $$ >id; exec hiptune tune problem.json --backend cpu "
                                    "--output out.json --threads 2 >>log 2>&1")});
        std::this_thread::sleep_for(std::chrono::milliseconds(40 + random_below(random, 200)));
        const bool spare_tuner = random_below(random, 2) == 0;
        const std::vector<int> workers = spare_tuner && std::filesystem::exists(box.path("log"))
                                             ? children_of(box, std::stoi(box.read("id")))
                                             : std::vector<int>{};
        if (!workers.empty()) {
          kills += ::kill(workers[random_below(random, workers.size())], SIGKILL) == 0 ? 1 : 0;
        } else if (kills < kKills) {
          tuner.kill();
        }
        const int status = tuner.wait();
        kills += WIFSIGNALED(status) ? 1 : 0;
        REQUIRE_MESSAGE((WIFSIGNALED(status) || status == 0), box.read("log"));
        finished = box.run(R"(grep -q '"stopped":"exhausted"' out.json.journal)").code == 0;
      }
      const std::map<int, Json> trials = box.trials_by("ITEMS");
      CHECK(trials.size() == kConfigurations);
      CHECK(occurrences(box.read("out.json.journal"), R"({"trial":)") == kConfigurations);
      for (const auto& entry : trials) {
        // Two kills during one configuration's launches cannot be told from its own doing.
        if (entry.second["status"] != "ok") CHECK_HAS(entry.second["message"], "went down");
      }
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
