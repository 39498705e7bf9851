#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

void expect_every_style(const std::string& command, const std::string& verdict) {
  const Sandbox box;
  for (const char* style : {"filter", "halves", "kernel_tuner", "ktt"}) {
    const Outcome outcome = box.run(fmt::format("{} styles/{}.json", command, style));
    CHECK_MESSAGE(occurrences(outcome.output, verdict + '\n') == 4, outcome.output);
  }
}

std::string npy_file(const std::string& description, const std::vector<float>& numbers) {
  const std::string header = "{" + description + ", 'shape': (3,), }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size());
}

/// scale.json at n=3, with these further keys for x and y.
void state_data(const Sandbox& box, const std::string& x, const std::string& y) {
  box.problem(fmt::format(R"({{"sizes": {{"n": 3}}, "also_check": null, "reference": null,
      "parameters": {{"BLOCK": [64], "ITEMS": [1]}}, "arguments": [
      {{"name": "n", "type": "int32", "value": "n"}}, {{"name": "alpha", "type": "float32", "value": 2}},
      {{"name": "x", "type": "float32", "count": "n", "role": "input", "fill": {}}},
      {{"name": "y", "type": "float32", "count": "n", "role": "output", "expected": {}}}]}})",
                          x, y));
}

TEST_SUITE("engine") {
  TEST_CASE("kernels as people write them run on the cpu backend") {
    expect_every_style("hiptune tune --backend cpu --iters 1", "results match");
  }

  TEST_CASE("NVRTC builds them" * doctest::skip(!has_backend("nvidia"))) {
    expect_every_style("hiptune check --arch sm_90", "compiles");
  }

  TEST_CASE("data and results come from files, constants and expressions") {
    const Sandbox box;
    const std::string usual = "'descr': '<f4', 'fortran_order': False";
    box.write("x.npy", npy_file(usual, {1, 2, 3}));
    const std::string doubled = npy_file(usual, {2, 4, 6});
    box.write("y.raw", doubled.substr(doubled.size() - 12));
    box.write("short.raw", "abcd");
    box.write("doubles.npy", npy_file("'descr': '<f8', 'fortran_order': False", {1, 2, 3}));
    box.write("columns.npy", npy_file("'descr': '<f4', 'fortran_order': True", {1, 2, 3}));
    const std::string from_file = R"({"file": "y.raw"})";
    for (const auto& [x, y, code, part] :
         std::vector<std::tuple<std::string, std::string, int, std::string>>{
             {R"({"file": "x.npy"})", from_file, 0, "results match"},
             {R"({"value": "i + 1"})", from_file, 0, "results match"},
             {R"([{"value": 4}, {"value": 0, "step": 2}])", R"({"value": "i % 2 * 8"})", 0,
              "results match"},
             {R"({"value": 1})", from_file, 1, "y[1] is 2, expected 4"},
             {R"({"file": "short.raw"})", from_file, 2, "short.raw: it holds 4 bytes"},
             {R"({"file": "doubles.npy"})", from_file, 2,
              "NumPy's '<f8', but the buffer's are float32"},
             {R"({"file": "columns.npy"})", from_file, 2, "Fortran's order"},
             {R"({"value": "1 / i"})", from_file, 2, "arguments[2].fill.value"}}) {
      state_data(box, x, y);
      CHECK_HAS(box.tune("problem.json", code), part);
    }
  }

  TEST_CASE("arguments that do not fit the kernel get a message" * kSlow) {
    const Sandbox box;
    for (const auto& [arguments, part] : std::map<std::string, std::string>{
             {R"(["n", "alpha", "x"])", "takes more arguments than the 3"},
             {R"(["n", "alpha", "x", "y", "n"])", "takes fewer arguments than the 5"},
             {R"(["alpha", "n", "x", "y"])", "argument 1, alpha, is a scalar of float32"},
             {R"(["n", "alpha", "n", "y"])", "argument 3, n, is a scalar of int32"}}) {
      box.problem(R"({"launch": {"arguments": )" + arguments + "}}");
      CHECK_HAS(box.tune("problem.json --budget 1", 1), part);
    }
  }

  TEST_CASE("what a T1 file asks for and we cannot run is refused by name") {
    const Sandbox box;
    for (const auto& [edit, part] : std::map<std::string, std::string>{
             {"s/\"CUDA\"/\"OpenCL\"/", "Language: hiptune runs CUDA and HIP sources, not OpenCL"},
             {"s/\"Random\"/\"Script\"/", "Arguments[2].FillType: hiptune does not fill by Script"},
             {"s/: \"ramp\"/: \"rump\"/", "did you mean 'ramp'?"},
             {"s/ramp.cu/gone.cu/", "gone.cu: No such file"}}) {
      box.run("sed '" + edit + "' styles/ktt.json > styles/t1.json");
      CHECK_HAS(box.tune("styles/t1.json", 2), part);
      CHECK(box.run("hiptune space styles/t1.json").output.ends_with("\n4\n"));
    }
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("hiprtc builds kernels as people write them") {
    expect_every_style("hiptune check --arch gfx90a", "compiles");
  }

  TEST_CASE("the amd workers fill a variable") {
    const Outcome outcome = Sandbox().run(
        kWithStandIn +
        std::string(" hiptune tune styles/ktt.json --budget 1 --iters 1 --cache warm"));
    CHECK_HAS(outcome.output, "amd backend");
    CHECK_HAS(outcome.output, "results match");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("kernels as people write them run on a GPU") {
    expect_every_style("hiptune tune --iters 1", "results match");
  }
}

}  // namespace
}  // namespace hiptune::testing
