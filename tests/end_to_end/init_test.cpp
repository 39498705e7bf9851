// What `hiptune init` drafts from sources as people write them.
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

struct Drafted {
  Json problem;
  std::string output;

  std::string argument(const std::string& name) const {
    for (const Json& argument : problem["arguments"]) {
      if (argument["name"] == name) return argument.dump();
    }
    return "there is no argument " + name + " in " + problem.dump();
  }
};

/// Drafts a problem, and requires that its first configuration runs without an edit.
Drafted draft_and_run(const Sandbox& box, const std::string& arguments) {
  const Outcome outcome =
      box.run("rm -f draft.json; hiptune init --output draft.json " + arguments);
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
  CHECK_HAS(box.tune("draft.json --fresh --strategy exhaustive --budget 1 --iters 1"),
            "results match");
  return {Json::parse(box.read("draft.json")), outcome.output};
}

Drafted draft_case(const std::string& name) {
  return draft_and_run(Sandbox(), "sources/init/" + name + ".hip");
}

TEST_SUITE("engine") {
  TEST_CASE("init writes a problem that tunes as it is, and overwrites nothing") {
    const Sandbox box;
    box.write("plain.cu", R"(
      typedef double real;
      #define TAPS 3
      __constant__ real taps[2 * TAPS];
      __global__ void other() {}
      namespace app { template <class T, int BLOCK_X>
      __global__ void plain(int w, unsigned long h, const float2* __restrict__ in, T out[], real a) {
        const int x = blockIdx.x * BLOCK_X + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x < w && y < h) out[y * w + x] = a * in[y * w + x].y * taps[TAPS] * FACTOR;
      } })");
    REQUIRE(box.run("hiptune init plain.cu --kernel plain").code == 0);
    Json draft = Json::parse(box.read("plain.json"));
    CHECK(draft["parameters"].erase("REGISTERS") == 1);
    CHECK(std::filesystem::exists(draft["$schema"].get<std::string>()));
    CHECK(draft["launch"]["kernel"] == "app::plain<float, BLOCK_X>");
    CHECK(draft["parameters"].dump() ==
          R"({"BLOCK_X":[8,16,32],"BLOCK_Y":[8,16,32],"TAPS":[3],"FACTOR":[1]})");
    CHECK(draft["arguments"][2].dump() ==
          R"({"name":"in","type":"float32","count":"w * h * 2","role":"input"})");
    CHECK(draft["arguments"][5]["count"] == 6);
    CHECK(occurrences(box.tune("plain.json --budget 2 --iters 1"), "results match") == 2);
    CHECK_HAS(box.run("hiptune init plain.cu").output, "plain.json exists");
    CHECK_HAS(box.run("hiptune init plain.cu --kernel plan").output, "known: other, app::plain");
  }

  TEST_CASE("init offers the code's knobs, and names other kernels, default macros and record") {
    const Sandbox box;
    box.write("two.cu", R"(#ifndef SINGLE
      #define SINGLE 0
      #endif
      __global__ void sum(float* y, int n) {
        for (int i = 0; i < n; ++i) y[0] += i;
      }
      __global__ void step(float* y) { y[0] = 1; })");
    const std::string output = box.run("hiptune init two.cu").output;
    for (const char* part : {"which --kernel chooses: step", "see -D: SINGLE", "`hiptune record`"})
      CHECK_HAS(output, part);
    CHECK_HAS(box.read("two.json"), "#pragma unroll {UNROLL_5}");
  }

  TEST_CASE("init drafts every kind of argument" * kSlow) {
    CHECK_HAS(draft_case("default-argument").argument("gain"), R"("value":2)");
    CHECK_HAS(draft_case("optional-pointer").argument("bias"), R"("type":"null")");
    CHECK_HAS(draft_case("pointer-table").argument("x"), R"("type":"pointers")");
    CHECK_HAS(draft_case("uint3").argument("extent"), R"("type":"uint32","value":[1,1,1])");
    CHECK_HAS(draft_case("struct").argument("map"),
              R"({"member":"shift","argument":"map_shift","offset":4})");
  }

  TEST_CASE("init keeps the source's own value first, so that it is the reference") {
    const Sandbox box;
    CHECK(
        draft_and_run(box, "sources/init/own-value-first.hip").problem["parameters"]["BLOCK"][0] ==
        256);
    box.tune("draft.json --fresh --iters 1 --set BLOCK=64,128");
    CHECK(box.trials_by("BLOCK").at(64)["status"] == "wrong_result");
    CHECK(box.trials_by("BLOCK").at(128)["status"] == "ok");
  }

  TEST_CASE("init takes template arguments, the block and the grid from a launch") {
    const Drafted drafted = draft_case("template-defaults");
    CHECK(drafted.problem["launch"]["kernel"] == "k<TILE, CLAMP>");
    CHECK_HAS(drafted.problem["parameters"].dump(), R"({"TILE":[32],"CLAMP":[1],"REGISTERS")");
    CHECK(drafted.problem["launch"]["block"].dump() == "[64]");
    CHECK_HAS(drafted.output, "template-defaults.hip:3");
  }

  TEST_CASE("init says what it guessed") {
    const Drafted rows = draft_case("block-per-row");
    CHECK(rows.problem["launch"]["grid"].dump() == R"(["rows"])");
    CHECK_HAS(rows.output, "The grid is guessed: one block per row");
    const Drafted helper = draft_case("underscore-helper");
    CHECK(helper.problem["launch"]["kernel"] == "k");
    CHECK_HAS(helper.output, "These sizes are guessed: n");
    CHECK(helper.problem["also_check"].size() == 1);
  }

  TEST_CASE("init takes -I and -D, and finds a kernel that a macro defines") {
    const Sandbox box;
    box.write("my include/define.h", R"(#define KERNEL(name) __global__ void name##_kernel
      #ifdef WIDE
      using number = double;
      #else
      using number = float;
      #endif
      )");
    box.write("made.cu", R"(#include <define.h>
      namespace { namespace inner { KERNEL(twice)(int count, const number* x, number* y) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < count) y[i] = 2 * x[i];
      } } }
      void run(int size, number* p) {
        const dim3 block(128);
        inner::twice_kernel<<<(size + block.x - 1) / block.x, block>>>(size, p, p);
      })");
    CHECK_HAS(box.run("hiptune init made.cu").output, "give its folder with -I");
    const Drafted drafted = draft_and_run(box, "made.cu -I 'my include' -DWIDE");
    CHECK(
        drafted.problem["launch"].dump() ==
        R"json({"kernel":"inner::twice_kernel","block":["BLOCK"],"grid":["ceil_div(count, BLOCK)"]})json");
    CHECK(drafted.problem["parameters"]["BLOCK"][0] == 128);
    CHECK_HAS(drafted.argument("x"), "float64");
  }

  TEST_CASE("init drafts a kernel that shares its name, or that writes nothing") {
    const Sandbox box;
    CHECK(draft_and_run(box, "sources/overloads.cu").problem["launch"]["kernel"] ==
          "k(int, const float *, float *)");
    box.write("silent.cu", "__global__ void k(const int* x) { printf(\"\", *x); }");
    CHECK_HAS(box.run("hiptune init silent.cu").output, "nothing can be verified");
    CHECK(box.run("hiptune check silent.json --backend cpu --budget 1").code == 0);
  }

  TEST_CASE("init does not take a block that the host code goes on to change") {
    const Sandbox box;
    box.write("later.cu", box.read("sources/init/underscore-helper.hip") + R"(
      void run(int threads, float* p) { dim3 block(1); block = dim3(threads); k<<<1, block>>>(9, p, p); })");
    CHECK_HAS(draft_and_run(box, "later.cu").output, "The block is guessed");
  }

  TEST_CASE("init reads a source with a BOM and CRLF as it reads a clean one") {
    const Sandbox box;
    const Json clean = draft_and_run(box, "sources/init/own-value-first.hip").problem;
    box.run(R"(sed -i -e 's/$/\r/' -e '1s/^/\xef\xbb\xbf/' sources/init/own-value-first.hip)");
    CHECK(draft_and_run(box, "sources/init/own-value-first.hip").problem == clean);
  }
}

}  // namespace
}  // namespace hiptune::testing
