// The scanner of C++, and what finds signatures and parameters' values with it.
#include <fmt/format.h>

#include "source/own_values.hpp"
#include "source/signatures.hpp"
#include "source/tokens.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

std::string spaced_tokens(std::string_view text) {
  return fmt::format("{}", fmt::join(tokens_of(text), "|"));
}

TEST_SUITE("unit") {
  TEST_CASE("comments vanish, and literals and directives stay whole") {
    CHECK(spaced_tokens("a/*b*/c // d\n::e") == "a|c|::|e");
    CHECK(spaced_tokens(R"(1'000.5f "a\"//" '"')") == R"(1'000.5f|"a\"//"|'"')");
    CHECK(spaced_tokens("R\"x(a)\"\n#if)x\" b") == "R\"x(a)\"\n#if)x\"|b");
    CHECK(spaced_tokens("#define A \\\n 1 /*\n*/\nb") == "#define A \\\n 1 /*\n*/\n|b");
    CHECK(spaced_tokens("#define A \"/*\" // /*\nb") == "#define A \"/*\" // /*\n|b");
    CHECK(spaced_tokens("don't\nb /*") == "don|'t|b");
  }

  TEST_CASE("a line inside a comment, a raw string or a directive is continued") {
    CHECK(continued_lines("/*\n*/\n#if \\\n1\nR\"(\n)\" // \nx") ==
          std::vector<bool>{false, true, false, true, false, true, false, false});
  }

  TEST_CASE("a signature has types, pointers, members and template parameters") {
    const KernelSignature signature = signature_of("ns::k<4>", R"(
      typedef float real; struct P { int n, m; };
      namespace ns { template <int N> __global__ __launch_bounds__(64) void k(const real* x, P p) {} })");
    REQUIRE(signature.parameters.value().size() == 2);
    CHECK(signature.parameters->at(0).type == ElementType::float32);
    CHECK(signature.parameters->at(0).points_to_const);
    CHECK(signature.parameters->at(1).members.at(1).name == "m");
    CHECK(signature.template_parameters == std::vector<std::string>{"N"});
  }

  TEST_CASE("a source's own values are read, removed and replaced at the same places") {
    const std::string source =
        "#define A (1) // a\n/*\n#define A 2\n*/\nconstexpr int B{3};\nint C = 4;\n";
    const std::vector<std::string> names{"A", "B", "C"};
    OwnValues values;
    add_own_values(source, names, values);
    CHECK(values == OwnValues{{"A", {"1"}}, {"B", {"3"}}});
    CHECK(without_own_values(source, "k.hip", {.parameters = names}) ==
          "\n/*\n#define A 2\n*/\n\nint C = 4;\n");
    CHECK(with_values(source, std::vector<MacroText>{{"A", "7"}, {"B", "8"}}, "", {}) ==
          "#define A 7 // a\n/*\n#define A 2\n*/\nconstexpr int B = 8;\nint C = 4;\n");
  }
}

}  // namespace
}  // namespace hiptune::testing
