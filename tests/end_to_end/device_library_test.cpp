// The cpu backend on files with host code, and on the vendors' device libraries.
#include "tests/support/source_cases.hpp"

namespace hiptune::testing {
namespace {

void state_device_library(const Sandbox& box) {
  state_source_case(box, "sources/device_library.cu", R"({"reference": null, "arguments": [
      {"name": "one", "type": "float32", "value": 1},
      {"name": "false_line", "type": "int32", "count": 1, "role": "inout", "fill": {"value": 0},
       "expected": {"value": 0}}],
      "launch": {"block": [16, 4], "grid": [1], "shared_bytes": 1024}})");
}

TEST_SUITE("kernels") {
  TEST_CASE("the cpu backend's device library gives a GPU's values") {
    const Sandbox box;
    state_device_library(box);
    CHECK_HAS(box.tune("problem.json --iters 1"), "results match");
    CHECK_HAS(box.tune("problem.json --iters 1 --arg one=2", 1), "false_line[0] is");
  }

  TEST_CASE("the cpu backend runs files that were written for hipcc and nvcc" * kSlow) {
    const Sandbox box;
    const std::map<std::string, std::string> lacking{{"cub.cu", "does not have CUB"},
                                                     {"rocprim.hip", "does not have rocPRIM"}};
    for (const auto& entry : std::filesystem::directory_iterator(box.path("sources/plain"))) {
      const std::string file = entry.path().filename();
      // Without the toolkit there is no header of cuBLAS.
      if (file == "unused-cublas.cu" && !has_backend("nvidia")) continue;
      INFO(file);
      state_plain_case(box, file);
      if (lacking.contains(file)) {
        CHECK_HAS(box.tune("problem.json", 1), lacking.at(file));
      } else {
        CHECK_HAS(box.tune("problem.json --iters 1"), "results match");
      }
    }
  }

  TEST_CASE("what the cpu backend lacks costs only the kernels that reach it") {
    const Sandbox box;
    box.write("mixed.cu", box.read("sources/plain/noinline.hip") + R"(
      __global__ void assembly(int, const float*, float* y) { asm("mov.f32 %0, 0;" : "=f"(*y)); }
      __global__ void parent(int n, const float* x, float* y) { k<<<1, 1>>>(n, x, y); })");
    state_source_case(box, "mixed.cu");
    CHECK_HAS(box.tune("problem.json --iters 1"), "results match");
    for (const auto& [kernel, words] :
         std::map<std::string, std::string>{{"assembly", "cannot run a GPU's inline assembly"},
                                            {"parent", "cannot launch a kernel from a kernel"}}) {
      state_source_case(box, "mixed.cu",
                        Json{{"launch", {{"kernel", kernel}}}, {"reference", nullptr}}.dump());
      CHECK_HAS(box.tune("problem.json --compiler offline", 1), words);
    }
  }

  TEST_CASE("the sanitizer watches a file with host code too") {
    const Sandbox box;
    box.write("race.cu", R"(#include <iostream>
      __global__ void k(int n, const float* x, float* y) {
        __shared__ float tile[BLOCK];
        tile[threadIdx.x] = x[0];
        y[threadIdx.x] = tile[BLOCK - 1 - threadIdx.x];
      }
      int main() { std::cout << "host"; })");
    state_source_case(box, "race.cu", R"({"reference": null, "launch": {"grid": [1]}})");
    const Outcome outcome = box.run("hiptune check problem.json --sanitize --compiler offline");
    CHECK(outcome.code == 1);
    CHECK_HAS(outcome.output, "race.cu:5");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu() || gpu_target().architecture != "sm_90")) {
  TEST_CASE("a GPU gives the values that the cpu backend is held to") {
    const Sandbox box;
    state_device_library(box);
    CHECK_HAS(box.run("hiptune tune problem.json --iters 1").output, "results match");
  }
}

}  // namespace
}  // namespace hiptune::testing
