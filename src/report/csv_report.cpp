#include <fmt/format.h>

#include "report/formats.hpp"

namespace hiptune {
namespace {

/// A spreadsheet runs a cell that starts with one of these, even between quotes.
std::string text_cell(std::string_view text) {
  std::string cell =
      trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0 ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of("\",;\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string number_or_none(const std::optional<double>& number) {
  return number ? fmt::format("{}", *number) : "";
}

void add_columns(const Assignment& named, std::vector<std::string>& columns) {
  for (const auto& [name, value] : named) {
    if (std::ranges::count(columns, name) == 0) columns.push_back(name);
  }
}

void add_cells(const Assignment& named, const std::vector<std::string>& columns, std::string& row) {
  for (const std::string& column : columns) {
    const auto found = std::ranges::find(named, column, &Assignment::value_type::first);
    row += ',';
    if (found != named.end())
      row +=
          found->second.is_number() ? found->second.display() : text_cell(found->second.display());
  }
}

}  // namespace

std::string csv_report(const std::vector<Results>& all) {
  std::vector<std::string> sizes;
  std::vector<std::string> parameters;
  for (const Results& results : all) {
    add_columns(results.run.sizes, sizes);
    if (!results.trials.empty()) add_columns(results.trials[0].parameters, parameters);
  }
  std::string text = "kernel,precision,device";
  for (const auto* columns : {&sizes, &parameters}) {
    for (const std::string& name : *columns) text += ',' + text_cell(name);
  }
  text += ",status,time_ms,rate,unit,best,compile_ms,message\n";
  for (const Results& results : all) {
    const RunInfo& run = results.run;
    const std::optional<Finalist> best = results.best();
    for (const Trial& trial : results.trials) {
      const bool wins = best && &trial == &results.trials[best->trial];
      const std::optional<double> ms = wins ? best->timing.time : trial.time_ms();
      const bool has_rate = ms && run.throughput;
      text += fmt::format("{},{},{}", text_cell(run.name), run.precision.name,
                          text_cell(run.target.name));
      add_cells(run.sizes, sizes, text);
      add_cells(trial.parameters, parameters, text);
      text += fmt::format(",{},{},{},{},{:d},{},{}\n", name_of(trial.status), number_or_none(ms),
                          has_rate ? number_or_none(run.throughput->rate(*ms)) : "",
                          has_rate ? text_cell(run.throughput->unit) : "", wins,
                          number_or_none(trial.compile_ms), text_cell(trial.message));
    }
  }
  return text;
}

}  // namespace hiptune
