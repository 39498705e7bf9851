#include "report/series_table.hpp"

#include <algorithm>
#include <map>

#include "support/figures.hpp"

namespace hiptune {
namespace {

std::vector<std::int64_t> size_values(const Results* results) {
  std::vector<std::int64_t> values;
  for (const auto& [name, size] : results->run.sizes) values.push_back(size.integer());
  return values;
}

std::string outcome_cell(const Results& results) {
  const std::optional<Finalist> best = results.best();
  if (!best) return "none passed";
  std::string cell = significant(best->timing.time) + " ms";
  if (const auto rate = best_rate(results))
    cell += fmt::format(", {} {}", significant(*rate), results.run.throughput->unit);
  const std::optional<Trial>& vendor = results.final_round.vendor;
  if (vendor && vendor->timing)
    cell += fmt::format(", {:.0f}% of {}", 100 * vendor->timing->time / best->timing.time,
                        results.final_round.vendor_name);
  return cell;
}

}  // namespace

std::optional<double> best_rate(const Results& results) {
  const std::optional<Finalist> best = results.best();
  if (!best || !results.run.throughput) return std::nullopt;
  return results.run.throughput->rate(best->timing.time);
}

std::vector<Series> series_of(const std::vector<Results>& all) {
  const bool one_device = std::ranges::all_of(
      all, [&](const Results& one) { return one.run.target.name == all[0].run.target.name; });
  std::vector<Series> series;
  for (const Results& results : all) {
    const RunInfo& run = results.run;
    std::string label = fmt::format("{} {}", run.name, run.precision.name);
    if (!run.variant.empty()) label += ' ' + run.variant;
    if (!one_device) label += ' ' + run.target.name;
    const auto own = std::ranges::find_if(series, [&](const Series& one) {
      return one.label == label && one.runs[0]->run.sizes.size() == run.sizes.size();
    });
    (own == series.end() ? series.emplace_back(Series{label, {}}) : *own).runs.push_back(&results);
  }
  for (Series& one : series) std::ranges::stable_sort(one.runs, {}, size_values);
  return series;
}

std::string varying_sizes(const Series& series, const Results& results) {
  Assignment shown = results.run.sizes;
  std::erase_if(shown, [&](const auto& size) {
    return series.runs.size() > 1 && std::ranges::all_of(series.runs, [&](const Results* other) {
             return std::ranges::count(other->run.sizes, size) > 0;
           });
  });
  return describe(shown);
}

std::vector<std::vector<std::string>> winners_table(const Series& series) {
  if (series.runs.size() < 2) return {};
  std::vector<std::vector<std::string>> rows{{"winners of " + series.label}};
  std::vector<Scope> winners;
  for (const Results* results : series.runs) {
    const Assignment parameters = results->winner().value_or(Trial{}).parameters;
    winners.emplace_back(parameters.begin(), parameters.end());
    rows.push_back({varying_sizes(series, *results)});
  }
  for (const Parameter& parameter : series.runs[0]->run.parameters) {
    std::vector<std::string> cells;
    for (const Scope& winner : winners) {
      const auto value = winner.find(parameter.name);
      cells.push_back(value == winner.end() ? "-" : value->second.display());
    }
    if (std::ranges::count(cells, cells[0]) == std::ssize(cells) && parameter.values.size() == 1)
      continue;
    rows[0].push_back(parameter.name);
    for (std::size_t i = 0; i < cells.size(); ++i) rows[i + 1].push_back(cells[i]);
  }
  return rows;
}

std::vector<std::vector<std::string>> series_table(const std::vector<Series>& all) {
  std::vector<std::vector<std::string>> rows{{"sizes"}};
  std::map<std::string, std::size_t> places;
  for (const Series& series : all) {
    rows[0].push_back(series.label);
    for (const Results* results : series.runs) {
      const std::string shown = varying_sizes(series, *results);
      const std::size_t place = places.emplace(shown, rows.size()).first->second;
      if (place == rows.size()) rows.emplace_back(all.size() + 1, "-")[0] = shown;
      rows[place][rows[0].size() - 1] = outcome_cell(*results);
    }
  }
  return rows;
}

}  // namespace hiptune
