// Shows the few configurations that a sweep has kept.
#pragma once

#include "hiptune/shapes.hpp"
#include "report/console.hpp"
#include "report/series_table.hpp"

namespace hiptune {

/// The portfolio was chosen from the series' runs, in their order.
void print_portfolio(const Series& series, const Portfolio& portfolio, Console& console);

}  // namespace hiptune
