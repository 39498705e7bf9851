#include "sweep/boundaries.hpp"

#include <cmath>

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// Each of three tile widths pays for whole tiles, and a little for each tile.
KeptCosts tiled_costs(std::int64_t n) {
  KeptCosts costs;
  for (const std::int64_t width : {64, 96, 256}) {
    const std::int64_t tiles = (n + width - 1) / width;
    costs.push_back(static_cast<double>(tiles * (width + 32)));
  }
  return costs;
}

std::vector<SizeLine> powers_of_two() {
  std::vector<SizeLine> lines(1);
  for (std::int64_t n = 1; n <= 512; n *= 2) lines[0][n] = tiled_costs(n);
  return lines;
}

double worst_slowdown_by_nearest(const SizeLine& line) {
  double worst = 1;
  for (std::int64_t n = 1; n <= 512; ++n) {
    const KeptCosts& nearest =
        std::ranges::min_element(line, {}, [&](const auto& point) {
          return std::abs(std::log(static_cast<double>(point.first) / static_cast<double>(n)));
        })->second;
    const KeptCosts own = tiled_costs(n);
    worst = std::max(
        worst, own[std::ranges::min_element(nearest) - nearest.begin()] / std::ranges::min(own));
  }
  return worst;
}

TEST_SUITE("unit") {
  TEST_CASE("sizes in between find the steps at which another configuration takes over") {
    std::vector<SizeLine> lines = powers_of_two();
    CHECK(worst_slowdown_by_nearest(lines[0]) >= 1.5);
    refine_boundaries(lines, 80, [](std::size_t, std::int64_t n) { return tiled_costs(n); });
    CHECK(worst_slowdown_by_nearest(lines[0]) <= 1.02);
    CHECK(lines[0].size() < 60);
  }

  TEST_CASE("sizes in between keep to their limit, and stop where the kernel takes none") {
    std::vector<SizeLine> lines = powers_of_two();
    refine_boundaries(lines, 3, [](std::size_t, std::int64_t n) { return tiled_costs(n); });
    CHECK(lines[0].size() == 13);
    lines = powers_of_two();
    refine_boundaries(lines, 80, [](std::size_t, std::int64_t) { return KeptCosts(3, HUGE_VAL); });
    CHECK(lines[0].size() == 18);
  }
}

}  // namespace
}  // namespace hiptune::testing
