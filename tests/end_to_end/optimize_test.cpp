// Records, tunes and patches a program that the vendor's own compiler has built.
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// Runs commands in the folder `program`, with a GPU or with the stand-in.
class ProgramBox : public Sandbox {
 public:
  explicit ProgramBox(bool on_gpu)
      : is_cuda_(on_gpu && gpu_target().backend == Backend::nvidia), on_gpu_(on_gpu) {}

  Outcome in_program(const std::string& script) const {
    const std::string build = is_cuda_  ? "nvcc -O2 -arch=native"
                              : on_gpu_ ? "hipcc -O2"
                                        : "hipcc -O1 -w --offload-arch=gfx90a";
    write("script", "cd program\n" + script);
    return run(fmt::format(
        "export MAKE='{} main.cu -o main' STAND_IN_SOURCE=main.cu BACKEND={}; {} bash script",
        build, is_cuda_ ? "nvidia" : "amd", on_gpu_ ? "" : kWithStandIn));
  }
  void replace(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = read("program/" + file);
    write("program/" + file, text.replace(text.find(from), from.size(), to));
  }

 private:
  bool is_cuda_;
  bool on_gpu_;
};

void optimizes(bool on_gpu, int length) {
  const ProgramBox box(on_gpu);
  const Outcome outcome = box.in_program(fmt::format(R"(
    sed -i 's/$/\r/' kernels.h
    cksum * | tee ../last > ../before
    hiptune optimize --backend $BACKEND --budget {1} --output ../faster.patch --build "$MAKE && cp kernels.h ../last" -- $PWD/main {0} || exit
    cmp kernels.h ../last || exit
    cksum * | cmp - ../before || exit
    $MAKE && ./main {0} > ../expected && patch -p1 --binary < ../faster.patch && $MAKE && ./main {0} | cmp - ../expected)",
                                                     length, on_gpu ? 40 : 12));
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
  CHECK_HAS(outcome.output, "in 3 launches, replayed rightly");
  CHECK_HAS(outcome.output, "times as fast in the program");
  CHECK(occurrences(outcome.output, "compilation error") == 0);
  CHECK_HAS(box.read("faster.patch"), "\n-#define THREADS 32\r\n+#define THREADS ");
}

void records(bool on_gpu) {
  const ProgramBox box(on_gpu);
  const Outcome outcome = box.in_program(
      R"(hiptune record --backend $BACKEND --output ../saved --build "$MAKE" -- ./main 1000 fails --mpi -seed > ../printed)");
  CHECK_MESSAGE(outcome.code == 3, outcome.output);
  CHECK_HAS(outcome.output, "blend: ");
  CHECK(box.read("printed") == box.in_program("./main 1000").output);
  CHECK(box.run("find saved -perm /077 -not -type d; stat -c %a saved").output == "700\n");
  const Json problem = Json::parse(box.read("saved/blend.json"));
  CHECK(problem["launch"]["kernel"] == "blend<float>");
  CHECK(problem["launch"]["grid"][0] == "ceil_div(1024, THREADS)");
  CHECK(problem["other_calls"].size() == 2);
  for (const char* part :
       {R"("symbol":"weights")", R"("symbol":"calls")", R"("offset":32)", R"("pointers":)"})
    CHECK_HAS(problem["arguments"].dump(), part);
  CHECK_HAS(box.run("hiptune apply saved").output, "blend has not been tuned");
  CHECK_HAS(box.in_program("hiptune record --output ../saved -- ./main 1000").output,
            "is not an empty folder");

  const Outcome tuned = box.in_program(
      "hiptune tune ../saved --backend $BACKEND --set THREADS=128,256 --set REGISTERS=0 --budget "
      "6");
  CHECK_MESSAGE(tuned.code == 0, tuned.output);
  CHECK(occurrences(tuned.output, "wrong result") == 0);
  CHECK(box.run("hiptune apply saved --output tuned.patch").code == 0);
  CHECK_HAS(box.run("hiptune apply saved --output scale.json").output, "is not a patch");
  if (on_gpu) return;
  CHECK_HAS(box.read("tuned.patch"), "-#define THREADS 32\n+#define THREADS ");
  box.replace("kernels.h", "sum / 2", "sum / 4");
  CHECK_HAS(box.run("hiptune apply saved").output, "the source has changed since it was tuned");
}

void keeps_what_it_has(bool on_gpu) {
  const ProgramBox box(on_gpu);
  REQUIRE(box.in_program("$MAKE && cp -r . ../built").code == 0);
  const auto record = [&](const std::string& flags, const std::string& ending) {
    return box.in_program(
        fmt::format("rm -rf ../saved; STAND_IN_SOURCE=../built/main.cu hiptune record --backend "
                    "$BACKEND --output ../saved {} -- ./main 1000 {}",
                    flags, ending));
  };
  for (const auto& [ending, code] : {std::pair{"crashes", 134}, {"forks", 0}, {"hangs", 0}}) {
    const Outcome outcome = record(ending[0] == 'h' ? "--run-limit 6" : "", ending);
    CHECK_MESSAGE(outcome.code == code, outcome.output);
    CHECK_HAS(box.read("saved/blend.json"), "blend<float>");
  }
  CHECK_HAS(record("--data-limit 5000", "").output, "see --data-limit");
  CHECK(box.run("cat saved/data/* 2>/dev/null | wc -c").output == "0\n");
  // The program is now older than its source.
  box.replace("kernels.h", "out[i] = sum", "out[i] = sum + 1000");
  CHECK_HAS(record("", "").output, "left out, as its replay fails: ");
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("optimize patches a program that hipcc built, and leaves its tree alone") {
    optimizes(false, 4000);
  }
  TEST_CASE("record, tune and apply, on the stand-in" * kSlow) { records(false); }
  TEST_CASE("a program that crashes, forks or hangs leaves its recording" * kSlow) {
    keeps_what_it_has(false);
  }

  TEST_CASE("optimize drops a change that only the program shows to be wrong" * kSlow) {
    const ProgramBox box(false);
    // No reader of the source could tell that the host depends on the constant.
    box.replace("main.cu", "  std::fflush",
                "  if (std::system(\"grep -q 'THREADS 32' kernels.h\") == 0) puts(\"PASS\");\n  "
                "std::fflush");
    const Outcome outcome = box.in_program(
        R"(hiptune optimize --backend amd --budget 12 --output ../faster.patch --build "$MAKE" -- ./main 4000)");
    CHECK_MESSAGE(outcome.code == 0, outcome.output);
    CHECK_HAS(outcome.output, "its change was dropped, as the program no longer prints 'PASS'");
    CHECK(box.read("faster.patch").empty());
  }
}

TEST_SUITE("engine") {
  TEST_CASE("NVRTC gets an excerpt of a program, with each of its knobs" *
            doctest::skip(!has_backend("nvidia"))) {
    const Sandbox box;
    box.write("whole.cu", R"(#include <getopt.h>
      #include <thrust/device_vector.h>
      #include <cub/cub.cuh>
      struct Timer { timespec start; };
      __global__ void other() { no_such_function(); }
      __global__ void sum(float* y, ulong n) {
        __shared__ cub::WarpReduce<float>::TempStorage room;
        for (ulong i = 0; i < n; ++i) y[i] = cub::WarpReduce<float>(room).Sum(y[i]);
      })");
    box.write(
        "whole.json",
        R"json({"format": 1, "source": "whole.cu", "excerpt": true, "parameters": {"B": [0, 64]},
      "edits": [{"file": "whole.cu", "line": 6, "column": 23, "old": "sum", "new": "__launch_bounds__({B}) sum", "when": "B"}],
      "arguments": [{"name": "y", "type": "float32", "count": 9, "role": "inout"}, {"name": "n", "type": "uint64", "value": 9}],
      "launch": {"kernel": "sum", "block": [32], "grid": [1]}})json");
    CHECK_HAS(box.run("hiptune check whole.json --arch sm_90 --compiler runtime").output, "(2 ok)");
  }

  TEST_CASE("optimize and record name what is wrong with their command") {
    const Sandbox box;
    const auto complaint = [&](const std::string& arguments) {
      return box.run("cd program; hiptune " + arguments).output;
    };
    CHECK_HAS(complaint("record --output saved"), "give the program and its arguments after --");
    CHECK_HAS(complaint("record --output saved -- ./missing"), "cannot start ./missing");
    CHECK_HAS(complaint("record --output saved -- true"), "No launch was seen");
    CHECK_HAS(complaint("optimize --output main.cu --build true -- true"), "is not a patch");
    CHECK_HAS(complaint("optimize --output p --build 'echo no such rule; exit 2' -- true"),
              "exited with code 2\nno such rule");
    CHECK_HAS(complaint("tune ../sources"), "it has no recording.json");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("optimize patches a program on a GPU") { optimizes(true, 2'000'000); }
  TEST_CASE("record, tune and apply, on a GPU") { records(true); }
  TEST_CASE("a program that crashes, forks or hangs on a GPU leaves its recording") {
    keeps_what_it_has(true);
  }
}

}  // namespace
}  // namespace hiptune::testing
