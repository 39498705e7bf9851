// Which knobs a program's text allows, and what they make of it.
#include "record/code_knobs.hpp"
#include "record/launch_knobs.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

constexpr const char* kCopy = R"(__global__ void copy(float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 1;
}
)";

struct Knobs {
  /// The first kernel of the source was launched with 40 blocks of 256 threads.
  explicit Knobs(const std::string& source) {
    const ScratchFolder folder;
    replace_file(folder.path() / "a.cu", source);
    record::ProgramText text(folder.path());
    text.add_unit(folder.path() / "a.cu", {});
    const auto& kernel =
        *std::ranges::find_if(text.functions(), &record::SourceFunction::is_kernel);
    const record::LaunchShape shape{.grid = {40, 1, 1}, .block = {256, 1, 1}};
    record::LaunchKnobs knobs(text, kernel, {shape});
    knobs.add_to(problem);
    knobs.adapt(shape, launch);
    most_threads = knobs.most_threads();
    record::add_unrolling(text, kernel, problem);
    for (const ParameterRule& rule : problem.parameters) values[rule.name] = rule.values.text();
    for (const SourceEdit& edit : problem.edits)
      edits += edit.old_text + " > " + edit.new_text + "; ";
  }

  ProblemDefinition problem;
  LaunchRule launch{.kernel = "copy", .block = {256, 1, 1}, .grid = {40, 1, 1}};
  std::map<std::string, std::string> values;
  std::string edits;
  std::string most_threads;
};

Knobs knobs_with_host(const std::string& statements, const std::string& before = "") {
  return Knobs(before + kCopy + "void run(float* y, int n) { " + statements + " }");
}

TEST_SUITE("unit") {
  TEST_CASE("a block's literals change together") {
    const Knobs knobs =
        knobs_with_host("dim3 grid((n + 255) / 256), block(256); copy<<<grid, block>>>(y, n);");
    CHECK(knobs.values.at("BLOCK") == "[256, 32, 64, 128, 512, 1024]");
    CHECK(knobs.edits == "256 > {BLOCK}; 255 > {BLOCK - 1}; 256 > {BLOCK}; ");
    CHECK(knobs.launch.grid[0].text() == "ceil_div(10240, BLOCK)");
  }

  TEST_CASE("a grid that does not round up gets no larger block") {
    CHECK(knobs_with_host("copy<<<n / T, T>>>(y, n);", "#define T 256\n").values.at("T") ==
          "[256, 32, 64, 128]");
  }

  TEST_CASE("a kernel that turns no thread away gets no larger block") {
    CHECK(
        Knobs(
            R"(__global__ void copy(float* y, int n) { y[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
      void run(float* y, int n) { copy<<<(n + 255) / 256, 256>>>(y, n); })")
            .values.at("BLOCK") == "[256, 32, 64, 128]");
  }

  TEST_CASE("a constant that other code reads stays, and only the launch changes") {
    for (const char* other : {"float z[T];", "other<<<1, T>>>();", "printf(\"%d\", T);"}) {
      const Knobs knobs = knobs_with_host(
          std::string("copy<<<(n + T - 1) / T, T>>>(y, n);") + other, "const int T = 256;\n");
      CHECK(!knobs.values.contains("T"));
      CHECK_HAS(knobs.edits, "T > {BLOCK}; ");
    }
  }

  TEST_CASE("a launch that cannot be followed keeps its block, and its bound allows any") {
    for (const char* host :
         {"copy<<<40, n>>>(y, n);", "int t = 256; if (n < 9) t = 512; copy<<<40, t>>>(y, n);",
          "copy<<<40, 256>>>(y, n); if (n < 0) copy<<<1, 512>>>(y, n);",
          "copy<<<40, 256>>>(y, n); keep(copy);"}) {
      const Knobs knobs = knobs_with_host(host);
      CHECK_MESSAGE(knobs.values.empty(), host);
      CHECK(knobs.most_threads == "1024");
    }
  }

  TEST_CASE("only a kernel that strides gets another grid, and only one that strides keeps it") {
    const std::string host = "void run(float* y, int n) { copy<<<40, 256>>>(y, n); }";
    const Knobs strides(R"(__global__ void copy(float* y, int n) {
      for (int i = threadIdx.x + blockIdx.x * blockDim.x; i < n; i += blockDim.x * gridDim.x) y[i] = 1;
    })" + host);
    CHECK(strides.values.contains("GRID"));
    CHECK(strides.values.contains("UNROLL_2"));
    const Knobs plain(kCopy + host);
    CHECK(!plain.values.contains("GRID"));
    CHECK(plain.launch.grid[0].text() == "ceil_div(10240, BLOCK)");
    CHECK(Knobs("__global__ void copy(float* y, int n) { y[blockIdx.x] += threadIdx.x; }" + host)
              .values.empty());
  }

  TEST_CASE("a loop that another kernel runs too is not unrolled") {
    const std::string source =
        "__device__ void fill(float* y) {\n for (int i = 0; i < 9; ++i) y[i] = 0; }\n"
        "__global__ void copy(float* y) { fill(y); }\n";
    CHECK(Knobs(source).values.contains("UNROLL_2"));
    CHECK(Knobs(source + "__global__ void other(float* y) { fill(y); }").values.empty());
  }
}

}  // namespace
}  // namespace hiptune::testing
