#include "sweep/boundaries.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hiptune {
namespace {

/// In a wider gap a third configuration may be the best, even if both ends agree.
constexpr double kWidestGap = 1.25;
constexpr double kToleratedSlowdown = 1.02;

struct Gap {
  std::size_t line = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
  /// Grows with the gap's width and with what a wrong choice in it may lose.
  double risk = 0;
};

double width_of(std::int64_t low, std::int64_t high) {
  return std::log(static_cast<double>(high) / static_cast<double>(low));
}

/// Returns the slowdown at `to` of the configuration that is best at `from`.
double slowdown(const KeptCosts& from, const KeptCosts& to) {
  constexpr double kOfNoService = 2;
  return std::min(kOfNoService,
                  to[std::ranges::min_element(from) - from.begin()] / std::ranges::min(to));
}

double risk_between(const SizeLine::value_type& low, const SizeLine::value_type& high) {
  // A kernel that takes only some sizes is not probed further.
  if (high.first - low.first < 2 || low.first < 1 || std::isinf(std::ranges::min(low.second)) ||
      std::isinf(std::ranges::min(high.second)))
    return 0;
  const double width = width_of(low.first, high.first);
  const double worst =
      std::max(slowdown(low.second, high.second), slowdown(high.second, low.second));
  if (width <= std::log(kWidestGap) && worst <= kToleratedSlowdown) return 0;
  return std::sqrt(width) * std::log(std::max(worst, kToleratedSlowdown));
}

/// Times jump where a size outgrows a whole number of tiles, so just after a round number. This
/// returns the roundest number in the gap, or in a narrow one the first after a round end.
std::int64_t size_within(const Gap& gap) {
  constexpr std::int64_t kRound = 8;
  if (gap.low % kRound == 0 && width_of(gap.low, gap.high) <= std::log(kWidestGap))
    return gap.low + 1;
  const auto last = static_cast<std::uint64_t>(gap.high - 1);
  const std::uint64_t step = std::bit_floor(static_cast<std::uint64_t>(gap.low) ^ last);
  return static_cast<std::int64_t>(last / step * step);
}

}  // namespace

void refine_boundaries(std::vector<SizeLine>& lines, std::size_t most,
                       const std::function<KeptCosts(std::size_t, std::int64_t)>& measure) {
  for (std::size_t added = 0; added < most; ++added) {
    Gap riskiest;
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const SizeLine::value_type* low = nullptr;
      for (const SizeLine::value_type& high : lines[line]) {
        const double risk = low != nullptr ? risk_between(*low, high) : 0;
        if (risk > riskiest.risk) riskiest = {line, low->first, high.first, risk};
        low = &high;
      }
    }
    if (riskiest.risk == 0) return;
    const std::int64_t size = size_within(riskiest);
    lines[riskiest.line][size] = measure(riskiest.line, size);
  }
}

}  // namespace hiptune
