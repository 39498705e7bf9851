#include "report/portfolio_table.hpp"

#include <fmt/format.h>

#include "report/overview.hpp"
#include "support/figures.hpp"

namespace hiptune {

void print_portfolio(const Series& series, const Portfolio& portfolio, Console& console) {
  const auto as_loss = [](double slowdown) { return fmt::format("{:.1f}%", 100 * (slowdown - 1)); };
  std::vector<OverviewRow> rows{{"sizes", "weight", "kept", "loss"}};
  double worst = 1;
  int unserved = 0;
  for (std::size_t i = 0; i < series.runs.size(); ++i) {
    const auto& [member, slowdown] = portfolio.services[i];
    rows.push_back(
        {varying_sizes(series, *series.runs[i]), fmt::format("{}", series.runs[i]->run.weight),
         member ? std::to_string(*member + 1) : "none", member ? as_loss(slowdown) : "-"});
    worst = std::max(worst, slowdown);
    unserved += member ? 0 : 1;
  }
  console.line("");
  print_columns(std::move(rows), console);
  for (std::size_t i = 0; i < portfolio.configurations.size(); ++i)
    console.note(fmt::format("Kept {}: {}", i + 1, describe(portfolio.configurations[i])));
  console.note(
      fmt::format("With {}, {} loses {} on average against each shape's own best, and {} at worst",
                  counted(static_cast<double>(portfolio.configurations.size()), "configuration"),
                  series.label, as_loss(portfolio.mean_slowdown), as_loss(worst)));
  if (unserved > 0)
    console.note(
        fmt::format("Warning: they leave {} unserved; keep more", counted(unserved, "shape")));
}

}  // namespace hiptune
