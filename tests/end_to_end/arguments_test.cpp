// Arguments that are more than a number or a buffer, and launches other than the plain one.
#include <fmt/format.h>

#include "tests/support/source_cases.hpp"

namespace hiptune::testing {
namespace {

constexpr const char* kCount = R"({"name": "n", "type": "int32", "value": "n"})";
constexpr const char* kIndices =
    R"({"name": "x", "type": "float32", "count": "n", "role": "input", "fill": {"value": "i"}})";

std::string output_of(std::string_view formula, std::string_view type = "float32") {
  return fmt::format(R"({{"name": "y", "type": "{}", "count": "n", "role": "output",
                          "expected": {{"value": "{}"}}}})",
                     type, formula);
}

void state_arguments(const Sandbox& box, const std::string& kernel,
                     const std::vector<std::string>& arguments, std::string_view more_keys = "") {
  state_source_case(box, "sources/arguments/" + kernel + ".hip",
                    fmt::format(R"({{"reference": null, "arguments": [{}]{}}})",
                                fmt::join(arguments, ", "), more_keys));
}

constexpr const char* kJobFields = R"(["tag", "x", {"member": "shape.rows", "argument": "rows",
    "offset": 16}, {"member": "shape.count", "argument": "n"}, "gains", "y"])";

void state_job(const Sandbox& box, std::string_view fields = kJobFields) {
  state_arguments(
      box, "job",
      {kCount, kIndices, output_of("-(2 * i + 3 * 5 + i + 1 + 7)"),
       R"({"name": "tag", "type": "int8", "value": 1}, {"name": "rows", "type": "int16", "value": 7},
          {"name": "gains", "type": "float32", "value": [2, 3]},
          {"name": "five", "type": "float32", "count": "n", "role": "input", "fill": {"value": 5}},
          {"name": "nothing", "type": "null"})",
       fmt::format(R"({{"name": "job", "type": "struct", "fields": {}}})", fields),
       R"({"name": "terms", "type": "pointers", "of": ["five", "nothing", "x"]},
          {"name": "bias", "type": "null"}, {"name": "sign", "type": "int32", "value": 1},
          {"name": "step", "type": "int32", "value": 1})"});
}

void state_linear_texture(const Sandbox& box) {
  state_arguments(
      box, "fetch",
      {kCount, kIndices, R"({"name": "t", "type": "texture", "of": "x"})", output_of("i")});
}

void state_image(const Sandbox& box) {
  state_arguments(
      box, "image",
      {kCount,
       R"({"name": "x", "type": "float32", "count": "2 * n", "role": "input", "fill": {"value": "i"}},
          {"name": "t", "type": "texture", "of": "x", "width": 10, "height": 25, "channels": 2})",
       output_of("2 * i + 1")},
      R"(, "sizes": {"n": 250}, "launch": {"arguments": ["n", "t", "y"]})");
}

void state_cooperative_launch(const Sandbox& box) {
  state_arguments(box, "whole", {kCount, kIndices, output_of("i if i else n - 1")},
                  R"(, "launch": {"cooperative": true})");
}

void state_clusters(const Sandbox& box) {
  state_arguments(box, "cluster", {kCount, kIndices, output_of("i + 2")},
                  R"(, "launch": {"cluster": [2]})");
}

void state_float8(const Sandbox& box) {
  state_arguments(box, "narrow", {kCount, kIndices, output_of("i", "float8_e4m3")});
}

TEST_SUITE("engine") {
  TEST_CASE("a list of values is passed as a vector") {
    const Sandbox box;
    const auto state = [&](const std::string& values) {
      state_arguments(box, "shift",
                      {kCount, R"({"name": "g", "type": "float32", "value": )" + values + "}",
                       kIndices, output_of("2 * i + 7")});
    };
    state("[2, 3, 4]");
    CHECK_HAS(box.tune("problem.json"), "results match");
    state("[2, 3]");
    CHECK_HAS(box.tune("problem.json", 1), "g, is 2 values of float32, which the kernel does not");
  }

  TEST_CASE("a buffer does not pass for a struct of its address's size") {
    const Sandbox box;
    state_arguments(box, "pair",
                    {R"({"name": "s", "type": "uint8", "count": 8, "role": "input"})", kIndices,
                     output_of("i")});
    CHECK_HAS(box.tune("problem.json", 1), "the kernel takes a struct by value there");
  }

  TEST_CASE("structs, tables of pointers, null, enums and default arguments reach the kernel") {
    const Sandbox box;
    state_job(box);
    CHECK_HAS(box.tune("problem.json"), "results match");
    CHECK_HAS(box.run("hiptune check problem.json --sanitize").output, "found no fault");
  }

  TEST_CASE("the compiler checks a struct's layout") {
    const Sandbox box;
    for (const auto& [fields, code, part] : std::vector<std::tuple<std::string, int, std::string>>{
             {R"(["x", "tag"])", 1, "the member x of job does not lie at byte 0"},
             {R"(["rows"])", 1, "the member rows of job is not a public member"},
             {R"([{"member": "tag", "argument": "n"}])", 1, "int32, which it cannot hold"},
             {R"(["x", {"member": "tag", "offset": 4}])", 2, "tag overlaps an earlier one"},
             {R"(["ugh"])", 2, "fields[0].argument: no argument 'ugh' stands earlier"},
             {R"([{"member": "x; int", "argument": "x"}])", 2, "give a member as C++ names it"}}) {
      state_job(box, fields);
      Json problem = Json::parse(box.read("problem.json"));
      problem["launch"]["arguments"] = {"job", "terms", "bias", "sign", "step"};
      box.write("problem.json", problem.dump());
      CHECK_HAS(box.tune("problem.json", code), part);
    }
  }

  TEST_CASE("an input's type and size may depend on a parameter") {
    const Sandbox box;
    state_arguments(
        box, "store",
        {kCount, R"({"name": "x", "type": "STORE", "count": "n + BLOCK", "role": "input",
                                 "fill": {"value": "i % 100"}})",
         output_of("i % 100 * 2")},
        R"(, "parameters": {"BLOCK": [64, 128], "STORE": ["float", "double", "short"]})");
    CHECK(occurrences(box.tune("problem.json --iters 1"), "results match\n") == 6);
  }

  TEST_CASE("an input of another type holds the reference's random numbers") {
    const Sandbox box;
    state_source_case(box, "sources/arguments/store.hip", R"({
        "parameters": {"STORE": ["float", "double"]}, "arguments": [
        {"name": "n", "type": "int32", "value": "n"},
        {"name": "x", "type": "STORE", "count": "n", "role": "input"},
        {"name": "y", "type": "float32", "count": "n", "role": "output"}]})");
    CHECK(occurrences(box.tune("problem.json --iters 1"), "results match\n") == 2);
  }

  TEST_CASE("the cpu backend says what it lacks") {
    const Sandbox box;
    state_linear_texture(box);
    CHECK_HAS(box.tune("problem.json", 1), "the cpu backend has no textures");
    state_cooperative_launch(box);
    CHECK_HAS(box.tune("problem.json", 1), "the cpu backend has no cooperative launch");
    state_clusters(box);
    CHECK_HAS(box.tune("problem.json", 1), "the cpu backend has no clusters");
  }

  TEST_CASE("every kind of argument and launch compiles for NVIDIA" * kSlow *
            doctest::skip(!has_backend("nvidia"))) {
    const Sandbox box;
    for (const auto state : {+[](const Sandbox& in) { state_job(in); }, state_linear_texture,
                             state_image, state_cooperative_launch, state_clusters, state_float8}) {
      state(box);
      CHECK_HAS(box.run("hiptune check problem.json --arch sm_90").output, "compiles\n");
    }
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("structs and textures compile for AMD") {
    const Sandbox box;
    state_job(box);
    CHECK_HAS(box.run("hiptune check problem.json --arch gfx90a").output, "compiles\n");
    state_image(box);
    CHECK_HAS(box.run("hiptune check problem.json --arch gfx1030").output, "compiles\n");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("structs and 2-D textures reach a kernel on a GPU") {
    const Sandbox box;
    state_job(box);
    CHECK_HAS(box.run("hiptune tune problem.json").output, "results match");
    state_image(box);
    CHECK_HAS(box.run("hiptune tune problem.json").output, "results match");
  }

  TEST_CASE("CUDA's textures, fp8, cooperative launches and clusters give the right results" *
            doctest::skip(!has_gpu() || gpu_target().architecture != "sm_90")) {
    const Sandbox box;
    for (const auto state :
         {state_linear_texture, state_cooperative_launch, state_clusters, state_float8}) {
      state(box);
      CHECK_HAS(box.run("hiptune tune problem.json").output, "results match");
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
