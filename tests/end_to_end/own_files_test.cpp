// No command damages a file of the user's, or misreads one.
#include "hiptune/problem.hpp"
#include "hiptune/results.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

constexpr const char* kSweep =
    "hiptune sweep --backend cpu --budget 1 --iters 1 --output runs --shapes shapes.csv ";

TEST_SUITE("engine") {
  TEST_CASE("apply changes only what the tuned kernel uses, and overwrites no edit") {
    const Sandbox box;
    box.problem(R"({"parameters": {"BLOCK": [64], "ITEMS": [1], "UNROLL": [2]}})", R"(
      __device__ float times(float alpha, float x) {
        constexpr int UNROLL = 3;
        return alpha * x;
      }
      __global__ void other(float* y) {
        constexpr int UNROLL = 5;
      #pragma unroll UNROLL
        for (int i = 0; i < UNROLL; ++i) y[i] = 0;
      }
      )" + scale_kernel("y[i] = times(alpha, x[i]);") + R"(
      int main() {
        const int UNROLL = 7;
        const int BLOCK = 9;
        scale<<<UNROLL, BLOCK>>>(1, 1, nullptr, nullptr);
      })");
    box.tune("problem.json");
    const std::string apply = "hiptune apply problem.json out.json --output tuned.hip";
    REQUIRE(box.run(apply + " && " + apply).code == 0);
    for (const char* line :
         {"UNROLL = 2;", "UNROLL = 5;", "unroll UNROLL", "UNROLL = 7;", "BLOCK = 64;"})
      CHECK_HAS(box.read("tuned.hip"), line);
    CHECK_HAS(box.run("echo '// mine' >>tuned.hip; " + apply).output, "would be overwritten");
    CHECK_HAS(box.read("tuned.hip"), "// mine");
  }

  TEST_CASE("a write goes through no temporary name that exists, and over no other kind of file") {
    const Sandbox box;
    box.tune("scale.json --budget 1");
    box.write("notes", "mine");
    CHECK(box.run("ln -s notes a.csv.$$.tmp; exec hiptune report out.json --output a.csv").code ==
          0);
    CHECK_HAS(
        complaint_of([&] { write_results(box.path("notes"), read_results(box.path("out.json"))); }),
        "is not a results file");
    CHECK(box.read("notes") == "mine");
  }

  TEST_CASE("a sweep sets aside what an earlier one has kept") {
    const Sandbox box;
    for (const char* sizes : {"64,128", "64,256"}) {
      REQUIRE(box.run(fmt::format("hiptune sweep scale.json --backend cpu --budget 1 --keep 1 "
                                  "--output runs --range n={}",
                                  sizes))
                  .code == 0);
    }
    CHECK(box.run("cd runs/kept; ls *128* *256* | grep -v journal").output ==
          "hiptune_scale_32_n128.json.1\nhiptune_scale_32_n256.json\n");
  }

  TEST_CASE("each column of a published list of shapes is honoured or named") {
    const Sandbox box;
    box.problem(R"({"sizes": {"transA": 111}, "precisions": [32, 64]})");
    box.write("shapes.csv",
              "name,N,trans_a,alpha,bias,dtype\nup,64,N,0,False,torch.float32\n"
              "down,64,True,2.5,True,fp64\nTotal,128,,,,\n");
    const Outcome outcome = box.run(kSweep + std::string("problem.json"));
    CHECK_HAS(outcome.output, "shapes.csv: line 4 is a row of totals");
    CHECK_HAS(outcome.output, "The column bias means nothing");
    CHECK(box.run("cd runs; ls *.json").output ==
          "hiptune_scale_32_n64_transA111_alpha0.json\nhiptune_scale_64_n64_transA112_alpha2.5."
          "json\n");
    CHECK(box.results("runs/hiptune_scale_64_n64_transA112_alpha2.5.json")["scalars"]["alpha"] ==
          2.5);
    box.write("shapes.csv", "n,transA\n64,X\n");
    CHECK_HAS(box.run(kSweep + std::string("problem.json")).output,
              "line 2: transA is 'X', not a positive");
  }

  TEST_CASE("a raw string hides no code, and a function that must be inlined may be passed on") {
    const Sandbox box;
    box.problem(
        R"({"parameters": {"BLOCK": [64], "ITEMS": [1]}})",
        "#include <inttypes.h>\n__device__ const char* kHelp = R\"x(\n tool src/*.hip \"\n)x\";\n"
        "#define BLOCK 32\n__forceinline__ __device__ float same(float x) { return x; }\n"
        "template <class F> __device__ __noinline__ float call(F f, float x) { return f(x); }\n" +
            scale_kernel("y[i] = alpha * call(same, x[i]);"));
    CHECK_HAS(box.tune("problem.json --compiler runtime"), "results match");
  }

  TEST_CASE("a missing library is reported at the user's own line") {
    const Sandbox box;
    box.problem("{}", "// first\n#include <ATen/absent.h>\n" + scale_kernel("y[i] = 0;"));
    CHECK_HAS(box.run("hiptune check problem.json --backend cpu --budget 1").output,
              "problem.hip:2");
  }

  TEST_CASE("a compile command is split as its shell and its compiler would") {
    const Sandbox box;
    box.problem(
        R"({"compile_commands": "commands.json", "parameters": {"BLOCK": [64], "ITEMS": [1]}})",
        scale_kernel("static_assert(A + B + C == 6 && sizeof(D) == 5); y[i] = alpha * x[i];"));
    box.write("commands.json",
              Json::array(
                  {{{"directory", "."},
                    {"file", "problem.hip"},
                    {"command", R"(/opt/nvcc -DA=\(1\) "-DD=\"it's\"" -DB=2,C=3 -c problem.hip)"}}})
                  .dump());
    CHECK_HAS(box.tune("problem.json"), "results match");
  }

  TEST_CASE("an empty GridDivX of a T1 file means the block's size") {
    const Sandbox box;
    Json file = Json::parse(box.read("styles/kernel_tuner.json"));
    file["KernelSpecification"]["GridDivX"] = Json::array();
    box.write("styles/kernel_tuner.json", file.dump());
    const Problem problem = Problem::load(box.path("styles/kernel_tuner.json"));
    CHECK_HAS(problem.definition().launches.at(0).grid.at(0).text(), "block_size_x");
  }

  TEST_CASE("no program looks for its libraries in the current folder") {
    const std::string paths =
        Sandbox().run("readelf -d $BUILD/bin/hiptune $BUILD/libexec/hiptune/* | grep PATH").output;
    CHECK_HAS(paths, "$ORIGIN");
    for (const char* empty_entry : {"::", ":]", "[:"}) CHECK(occurrences(paths, empty_entry) == 0);
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("a wave of 64 refuses a mask of 32 bits, unless a shuffle gives its width") {
    const Sandbox box;
    const auto verdict = [&](const char* call, const char* chip) {
      box.problem("{}", scale_kernel(fmt::format("y[i] = {};", call)));
      return box
          .run(fmt::format("hiptune check problem.json --compiler runtime --budget 1 --arch {}",
                           chip))
          .output;
    };
    CHECK_HAS(verdict("__any_sync(~0U, i)", "gfx90a"), "a mask of 64 bits");
    CHECK_HAS(verdict("__shfl_sync(~0U, i, 0)", "gfx90a"), "a mask of 64 bits");
    CHECK_HAS(verdict("__any_sync(~0ULL, i) + __shfl_sync(~0U, i, 0, 32)", "gfx90a"),
              "| compiles\n");
    CHECK_HAS(verdict("__any_sync(~0U, i)", "gfx1030"), "| compiles\n");
  }
}

}  // namespace
}  // namespace hiptune::testing
