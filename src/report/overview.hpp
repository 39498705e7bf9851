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

inline bool is_failure(const OverviewRow& row) { return row.back().starts_with("failed: "); }

void print_overview(std::vector<OverviewRow> rows, Console& console);

/// Any table, with its labels first.
void print_columns(std::vector<OverviewRow> rows, Console& console);

}  // namespace hiptune
