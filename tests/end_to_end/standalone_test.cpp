// The ways into a program that does not link hiptune: `apply`, and exported headers.
#include "tests/support/results_sample.hpp"

namespace hiptune::testing {
namespace {

constexpr const char* kOwnValues = R"(#include <cstddef>
#define BLOCK 256  // Its own.
#ifdef SMALL
#define ITEMS 1
#endif
constexpr int STEP = 1;  // This comment stays.
)";

TEST_SUITE("engine") {
  TEST_CASE("apply writes the winner's values wherever the source has its own") {
    for (const bool in_header : {false, true}) {
      const Sandbox box;
      box.write("values.h", kOwnValues);
      box.problem(R"json({"parameters": {"BLOCK": [64], "ITEMS": [2], "STEP": [3]},
                      "launch": {"grid": ["ceil_div(n, BLOCK)"]}})json",
                  (in_header ? "#include \"values.h\"\n" : kOwnValues) +
                      scale_kernel("y[i] = alpha * x[i];"));
      box.tune("problem.json -n 256");
      const std::string output =
          box.run("hiptune apply problem.json out.json --output tuned.hip").output;
      CHECK_HAS(output, "scale<<<dim3(4, 1, 1), dim3(64, 1, 1), 0>>>(n, alpha, x, y)");
      CHECK_HAS(output, "the grid of scale is (ceil_div(n, BLOCK))");
      if (!in_header)
        CHECK_HAS(box.read("tuned.hip"), "constexpr int STEP = 3;  // This comment stays.");
      box.write("check.cpp", R"(#define __global__
        struct { int x; } blockIdx, blockDim, threadIdx;
        #include "tuned.hip"
        static_assert(BLOCK == 64 && ITEMS == 2 && STEP == 3);)");
      const Outcome compiled = box.run("g++ -Werror -fsyntax-only check.cpp");
      CHECK_MESSAGE(compiled.code == 0, compiled.output);
      CHECK(box.run("hiptune apply problem.json out.json --output problem.hip").code == 2);
      CHECK_HAS(
          box.run("echo '// edited' >>problem.hip; hiptune apply problem.json out.json").output,
          "the source has changed");
    }
  }

  TEST_CASE("the header's recipe overrides a source's own value, or fails to compile") {
    const Sandbox box;
    box.write("in.json", results_sample("A", "gfx906", 1024, {{64, 1}}).dump());
    box.write("main.cpp", R"(#include <iostream>
      #include "tuned.hpp"
      int main(int, char** argv) { std::cout << tuned::lookup("k", "32", "", "", {}).configured(argv[1]); })");
    REQUIRE(
        box.run("hiptune db add db.json in.json && hiptune db export db.json --output tuned.hpp && "
                "g++ -std=c++17 main.cpp; echo '#define BLOCK 256' >own.h")
            .code == 0);
    const auto compiles = [&](const std::string& source) {
      box.write("source", source);
      return box.run(R"sh(./a.out "$(cat source)" | g++ -x c++ -I. -fsyntax-only -)sh").code == 0;
    };
    CHECK(
        compiles("#undef BLOCK\r\n # define BLOCK \\\r\n 256\n#define BLOCKS "
                 "2\nstatic_assert(BLOCK * BLOCKS == 128);"));
    CHECK_FALSE(compiles("#include \"own.h\""));
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("a header with code runs a GEMM's launches with nothing but the runtime" * kSlow) {
    const Sandbox box;
    box.write("main.cpp", R"(#include <cstdio>
      #include "gpu_memory.hpp"
      #include "tuned.hpp"
      int main() {
        const std::initializer_list<tuned::Size> sizes{{"m", 72}, {"n", 12}, {"k", 128}};
        const tuned::Found found = tuned::lookup("xgemm", "32", "", "gfx90a", sizes);
        const tuned::Binary* binary = tuned::binary_for(found, "xgemm", "32", "gfx90a:xnack-");
        using Floats = std::vector<float>;
        const GpuMemory a(Floats(72 * 128, 0.5)), b(Floats(128 * 12, 4)), c(Floats(72 * 12, 1)), parts(Floats(4 * 72 * 12));
        float *pa = a.get(), *pb = b.get(), *pc = c.get(), *pp = parts.get(), alpha = 3;
        hipModule_t module;
        require(hipModuleLoadData(&module, binary->code));
        for (tuned::Launch& launch : binary->launches(sizes)) {
          hipFunction_t kernel;
          require(hipModuleGetFunction(&kernel, module, launch.symbol));
          require(hipModuleLaunchKernel(kernel, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
              launch.block[1], launch.block[2], launch.shared_bytes, nullptr,
              launch.arguments({{"a", &pa}, {"b", &pb}, {"c", &pc}, {"parts", &pp}, {"alpha", &alpha}}).data(), nullptr));
        }
        std::printf("%g %g\n", c.read().front(), c.read().back());
      })");
    box.write("gpu_memory.hpp", read_text("docs/examples/gpu_memory.hpp", kMiB));
    const Outcome outcome = box.run(fmt::format(
        R"(set -e; {0} hiptune_xgemm -m 40 -n 8 -k 128 --set SPLIT_K=4 --budget 1 --cache warm --iters 2 --output out.json >log
        hiptune db add db.json out.json >log; {0} hiptune db export db.json --code xgemm --output tuned.hpp
        g++ -std=c++17 -Wall -Wextra -Werror -D__HIP_PLATFORM_AMD__ -I${{ROCM_PATH:-/opt/rocm}}/include main.cpp \
          -L${{ROCM_PATH:-/opt/rocm}}/lib -lamdhip64
        {0} ./a.out)",
        kWithStandIn));
    CHECK(outcome.output == "770 770\n");
    CHECK_HAS(box.run("hiptune db export db.json --code xgemm --arch sm_90").output,
              "no record of xgemm");
  }
}

}  // namespace
}  // namespace hiptune::testing
