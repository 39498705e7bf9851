#include "tests/support/problems.hpp"

#include "problem/instance.hpp"
#include "problem/tensor_map.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("unit") {
  TEST_CASE("a bad problem file is refused with the file, the place and the cause") {
    const Sandbox box;
    const auto complaint = [&] {
      return complaint_of([&] { load_problem(box.path("problem.json")); });
    };
    for (const auto& [patch, part] : std::map<std::string, std::string>{
             {R"({"format": 2})", "problem.json: format: this hiptune reads format 1"},
             {R"({"launch": {"blok": 1}})",
              "problem.json: launch: unknown key 'blok'; did you mean 'block'?"},
             {R"({"constraints": ["BLOK > 1"]})", "constraints[0]"},
             {R"({"source": "none.hip"})", "none.hip: No such file"},
             {R"({"sizes": {"n": 0}})", "sizes.n"},
             {R"({"name": "../up"})", "no '/'"},
             {R"({"parameters": {"a b": [1]}})", "letters, digits"},
             {R"({"launch": {"kernel": "scael"}})",
              "launch.kernel: unknown kernel 'scael'; did you mean 'scale'?"},
             {R"({"arguments": [{"nmae": "x"}]})", "did you mean 'name'?"},
             {R"({"arguments": [{"name": "m", "type": "tensor_map", "of": "x"}]})",
              "stands earlier in the list"},
             {R"({"flops": "BLOCK"})", "cannot depend on the parameter BLOCK"},
             {R"({"arguments": [{"name": "x", "type": "float33", "value": 1}]})",
              "arguments[0].type"}}) {
      box.problem(patch);
      CHECK_HAS(complaint(), part);
    }
    for (const auto& [text, part] :
         std::map<std::string, std::string>{{"{\n\"format\": 1,,", "line 2"},
                                            {R"({"a": 1, "a": 2})", "appears twice"},
                                            {std::string(1000, '['), "nested deeper"},
                                            {std::string("\xff\xfe{\0", 4), "UTF-16"}}) {
      box.write("problem.json", text);
      CHECK_HAS(complaint(), part);
    }
  }

  TEST_CASE("a file merges with those that it extends, whose paths stay their own") {
    const Sandbox box;
    box.problem(
        R"({"definitions": {"tile": "BLOCK", "unused": 1}, "compiler_options": "-Ia -O2"})");
    std::filesystem::create_directories(box.path("a/b"));
    box.write("a/middle.json", R"({"format": 1, "extends": "../problem.json", "flops": null,
      "definitions": {"WIDE": 2, "tile": "WIDE * BLOCK", "unused": null, "last": "tile"},
      "parameters": {"BLOCK": [32, 64]}, "constraints": "tile > 64"})");
    box.write("a/b/top.json", R"({"format": 1, "extends": "../middle.json", "sizes": {"m": 3},
      "arguments": [{"name": "m", "type": "int32", "value": "m"},
                    {"name": "alpha", "type": "float32", "value": 4}]})");
    const Problem top = Problem::load(box.path("a/b/top.json"));
    Json json = parse_json(top.file_text(), "the merged file");
    CHECK(top.definition().name == "top");
    CHECK(json_text(json["definitions"]) == R"({"WIDE":2,"tile":"WIDE * BLOCK","last":"tile"})");
    CHECK(json_text(json["sizes"]) == R"({"n":65536,"m":3})");
    CHECK(json["constraints"].size() == 3);
    CHECK(json["arguments"].size() == 5);
    CHECK(json["arguments"][1]["name"] == "m");
    CHECK(json["arguments"][2]["value"] == 4);
    CHECK(json["source"] == "../../scale.hip");
    CHECK(json["compiler_options"][0] == "-I../../a -O2");
    CHECK_FALSE(json.contains("flops"));
    const Instance instance(validate(top.definition()), {}, {});
    CHECK_HAS(instance.reference_request({}).code.source, "#define BLOCK 32\n");
    CHECK(instance.space().find({{"BLOCK", 64}, {"ITEMS", 1}}));
    CHECK_FALSE(instance.space().find({{"BLOCK", 32}, {"ITEMS", 1}}));
  }

  TEST_CASE("a fault in an extended file is reported there, and a cycle is refused") {
    const Sandbox box;
    const auto complaint = [&] {
      return complaint_of([&] { load_problem(box.path("top.json")); });
    };
    box.write("top.json", R"({"format": 1, "extends": "problem.json", "constraints": "BLOK"})");
    for (const auto& [patch, part] : std::map<std::string, std::string>{
             {"{}", "top.json: constraints:"},
             {R"({"format": 2})", "problem.json: format"},
             {R"({"lanch": 1})", "problem.json: unknown key 'lanch'"},
             {R"({"constraints": ["1", "ITEM > 1"]})", "problem.json: constraints[1]"},
             {R"({"arguments": [{"nmae": "x"}]})", "problem.json: arguments[0]"},
             {R"({"definitions": {"n": 1}})", "problem.json: definitions.n: this name is taken"},
             {R"({"also_check": [{"m": 1}]})", "problem.json: also_check[0].m"},
             {R"({"source": "none.hip"})", "problem.json: source"},
             {R"({"extends": "none.json"})", "problem.json: extends"},
             {R"({"extends": "./top.json"})", "problem.json: extends: the files form a cycle"}}) {
      box.problem(patch);
      CHECK_HAS(complaint(), part);
    }
  }

  TEST_CASE("parameters of every kind reach the kernel as macros") {
    const Sandbox box;
    box.problem(R"({"parameters": {"FLAG": [true], "RATE": [0.5], "TYPE": ["unsigned int"]}})");
    const Instance instance(load_problem(box.path("problem.json")), {}, {});
    const Assignment first = instance.own_configuration();
    CHECK_HAS(instance.compile_request(first, instance.workloads(first), {}).code.source,
              "#define ITEMS 1\n#define FLAG 1\n#define RATE 0.5\n#define TYPE unsigned int\n");
  }

  TEST_CASE("the reference takes the file's first values, whatever --set says") {
    const Instance instance(load_problem("tests/cases/scale.json"),
                            {.parameter_values = {{"BLOCK", Value::List{256}}}}, {});
    CHECK_HAS(instance.reference_request({}).code.source, "#define BLOCK 64\n");
  }

  TEST_CASE("a scalar that does not fit its type is refused") {
    const Instance instance(load_problem("tests/cases/scale.json"), {.sizes = {{"n", 1LL << 31}}},
                            {});
    CHECK_HAS(complaint_of([&] { instance.test_cases(); }), "int32");
  }

  TEST_CASE("a tensor map has strides in bytes, and stays within its buffer") {
    TensorMapArgument rule{"a",
                           {Expression("60"), Expression("10")},
                           {Expression("64")},
                           {Expression("64"), Expression("8")},
                           Expression("128")};
    const auto map_of = [&](std::uint64_t count) {
      return tensor_map_of(rule, {"a", ElementType::float16, count}, {});
    };
    CHECK(map_of(636).stride_bytes == std::vector<std::uint64_t>{128});
    CHECK_HAS(complaint_of([&] { map_of(635); }), "reaches past the 635 elements of a");
    rule.swizzle_bytes = Expression("16");
    CHECK_HAS(complaint_of([&] { map_of(636); }), "0, 32, 64 or 128");
  }

  TEST_CASE("two sources with guarded headers can be put together") {
    const Sandbox box;
    const auto guard_of = [&](const std::string& name) {
      box.write(name, "#pragma once\nint " + name + ";\n");
      const std::string text = load_source(box.path(name), Storage::disk).runtime.text;
      return text.substr(text.find("#ifndef"), 40);
    };
    CHECK(guard_of("first") != guard_of("second"));
  }
}

}  // namespace
}  // namespace hiptune::testing
