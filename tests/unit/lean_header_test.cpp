#include "source/lean_header.hpp"

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("unit") {
  TEST_CASE("a lean header has all that a source can reach, and no more") {
    const LeanHeader header(R"(
typedef unsigned int word;
typedef long unreached_type;
inline word helper(word x) { return x + 1; }
inline float twice(float x) { return 2 * x; }
inline word twice(word x) { return helper(x); }
namespace inner { inline int unreached_function() { return 0; } }
#define TWICE(x) twice(x)
)");
    const std::string text = header.needed_by("int f() { return TWICE(1U); }").text;
    for (const char* kept : {"unsigned", "helper", "float", "TWICE"}) CHECK_HAS(text, kept);
    CHECK(occurrences(text, "unreached") == 0);
    CHECK(occurrences(text, "{") == occurrences(text, "}"));
  }
}

}  // namespace
}  // namespace hiptune::testing
