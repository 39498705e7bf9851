#include "workers/compile_cache.hpp"

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// Makes code of as many bytes as the source says.
class SizedCompiler : public Compiler {
 public:
  std::string identity() const override { return "sized"; }
  CompileResult compile(const CompileRequest& request) override {
    return {.program = Program{.code = std::string(std::stoul(request.code.source), 'x')},
            .included_files = FileHashes()};
  }
};

TEST_SUITE("unit") {
  TEST_CASE("programs that are too large for the compile cache displace no others") {
    const ScratchFolder folder;
    const auto compiler = with_cache(std::make_unique<SizedCompiler>(), folder.path(), kMiB);
    const auto is_cached = [&](int bytes) {
      return compiler->compile({.code = {.source = std::to_string(bytes)}}).cached;
    };
    for (int small = 0; small < 100; ++small) CHECK_FALSE(is_cached(small));
    for (int large = 5000; large < 5500; ++large) is_cached(large);
    for (int small = 0; small < 100; ++small) CHECK(is_cached(small));
  }
}

}  // namespace
}  // namespace hiptune::testing
