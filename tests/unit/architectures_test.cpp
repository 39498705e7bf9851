#include "model/architectures.hpp"

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("unit") {
  TEST_CASE("occupancy is bound by registers, shared memory or the count of waves") {
    const auto share = [](const char* architecture, int registers, std::int64_t shared_bytes) {
      return occupancy_of(target_for_architecture(architecture), {.registers = registers}, 256,
                          shared_bytes);
    };
    CHECK(share("gfx942", 64, 0) == 1.0);
    CHECK(share("gfx942", 129, 0) == 0.375);
    CHECK(share("gfx942", 64, 32'768) == 0.25);
    CHECK(share("gfx1100", 192, 0) == 0.5);
    CHECK(share("sm_90", 32, 0) == 1.0);
    CHECK(share("sm_90", 128, 0) == 0.25);
    CHECK(share("sm_90", 32, std::int64_t{114} * 1024) == 0.125);
  }

  TEST_CASE("only chips that have an Infinity Cache flush one") {
    CHECK(infinity_cache_bytes("gfx942:sramecc+:xnack-") == 256 << 20);
    CHECK(infinity_cache_bytes("gfx1100") == 96 << 20);
    for (const char* without : {"gfx90a", "gfx1103", "sm_90"})
      CHECK(infinity_cache_bytes(without) == 0);
  }
}

}  // namespace
}  // namespace hiptune::testing
