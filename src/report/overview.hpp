// The table that ends a series of runs, with one row a run.
#pragma once

#include <string>
#include <vector>

#include "report/console.hpp"
#include "results/results.hpp"

namespace hiptune {

using OverviewRow = std::vector<std::string>;

OverviewRow overview_row(const Results& results);
/// Of a run that could not go on.
OverviewRow overview_row(const std::string& name, const Precision& precision,
                         std::string_view failure);

void print_overview(std::vector<OverviewRow> rows, Console& console);

}  // namespace hiptune
