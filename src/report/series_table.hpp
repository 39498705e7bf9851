#pragma once

#include "hiptune/results.hpp"

namespace hiptune {

/// The runs that differ only in their sizes, smallest first.
struct Series {
  std::string label;
  std::vector<const Results*> runs;
};

std::vector<Series> series_of(const std::vector<Results>& all);

/// One row a size, and one column a series, with the labels first.
std::vector<std::vector<std::string>> series_table(const std::vector<Series>& all);

/// Describes a run's sizes, less those that all runs of its series share.
std::string varying_sizes(const Series& series, const Results& results);

/// One row a size with its winner, and one column for each parameter that had a choice.
/// The labels come first. A series of one run has no table.
std::vector<std::vector<std::string>> winners_table(const Series& series);

/// The winner's GFLOPS or GB/s.
std::optional<double> best_rate(const Results& results);

}  // namespace hiptune
