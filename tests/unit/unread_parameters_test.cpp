#include <set>

#include "tests/support/fake_search.hpp"
#include "tests/support/problems.hpp"

namespace hiptune::testing {
namespace {

/// Returns how many different texts the compiler gets for the three values of BLOCK.
std::size_t texts_for(const std::string& head, const std::string& body,
                      std::string_view patch = "{}") {
  const Sandbox box;
  Json json = Json::parse(R"({"parameters": {"ITEMS": [1]}})");
  json.update(Json::parse(patch), true);
  box.problem(json.dump(), head + scale_kernel(body));
  const Instance instance(load_problem(box.path("problem.json")), {}, FakeGpu::target());
  std::set<std::string> texts;
  for (auto config = instance.space().after({}); config; config = instance.space().after(config)) {
    const Assignment values = instance.space().assignment(*config);
    texts.insert(instance
                     .compile_request(values, instance.workloads(values),
                                      {.compiler = CompilerKind::offline})
                     .code.source);
  }
  return texts.size();
}

TEST_SUITE("unit") {
  TEST_CASE("only a parameter that device code may read gives other code") {
    CHECK(texts_for("", "y[i] = 1; // BLOCK") == 1);
    CHECK(texts_for("#ifndef BLOCK\n#define BLOCK 128\n#endif\n", "") == 1);
    CHECK(texts_for("int main() { return BLOCK; }\n", "") == 1);
    CHECK(texts_for("A_LIBRARYS_QUALIFIER int f() { return BLOCK; } int main() {}\n",
                    "y[i] = f();") == 3);
    CHECK(texts_for("#include <cub/cub.cuh>\n", "") == 1);
    CHECK(texts_for("", "y[i] = BLOCK;") == 3);
    CHECK(texts_for("#define SHOW printf(\"#%d\", BLOCK)\n", "SHOW;") == 3);
    CHECK(texts_for("#define SHOW(x) printf(#x, BLOCK)\n", "SHOW(y);") == 3);
    CHECK(texts_for("", R"x(_Pragma("unroll BLOCK") for (;;) {})x") == 3);
    CHECK(texts_for("#if BLOCK > 64\n#define WIDE\n#endif\n", "") == 3);
    CHECK(texts_for("#define HALF (BLOCK / 2)\n", "y[i] = HALF;") == 3);
    CHECK(texts_for("#define JOIN(a, b) a##b\n", "y[i] = JOIN(BLO, CK);") == 3);
    CHECK(texts_for("constexpr int half() { return BLOCK / 2; }\n", "y[i] = half();") == 3);
    CHECK(texts_for("#include <of_another_project.h>\n", "") == 3);
    CHECK(texts_for("", "y[i] = WIDTH;", R"({"compiler_options": ["-DWIDTH=BLOCK"]})") == 3);
    CHECK(texts_for("#include <cub/cub.cuh>\n", "",
                    R"({"launch": {"block": [64], "grid": [1]}})") == 3);
  }

  TEST_CASE("configurations with the same text share one compile, even without a cache") {
    FakeSearch search;
    search.box.write("fake.hip", "void k(); void reference();");
    patch(search.problem, R"({"launch": {"block": ["ID + 1"]}})");
    const Results results = search.run(4);
    CHECK(search.gpu.compiled.size() == 1);
    CHECK(std::ranges::count(results.trials, Status::ok, &Trial::status) == 4);
    CHECK(std::ranges::count(results.trials, true, &Trial::duplicate) == 0);
  }
}

}  // namespace
}  // namespace hiptune::testing
