#include <fmt/format.h>

#include "report/formats.hpp"
#include "report/series_table.hpp"
#include "report/summary.hpp"
#include "support/figures.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMostMarkdownRows = 10;

std::string as_markdown(std::string_view text) {
  std::string safe;
  for (const char c : one_line(text)) {
    if (std::string_view("\\`*_[]|~#!$").find(c) != std::string_view::npos) safe += '\\';
    safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return safe;
}

std::string markdown_table(const std::vector<std::vector<std::string>>& rows) {
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) text += "| " + as_markdown(cell) + ' ';
    text += "|\n";
    if (&row == rows.data())
      text += fmt::format("|{}|\n", fmt::join(std::vector<std::string>(row.size(), "---"), "|"));
  }
  return rows.size() > 1 ? text + '\n' : "";
}

std::string markdown_section(const std::string& label, const Results& results) {
  const RunInfo& run = results.run;
  std::string text = fmt::format(
      "## {}\n\n",
      as_markdown(fmt::format("{}, {}, on {}", label, describe(run.sizes), run.target.name)));
  for (const std::string& line : findings_of(results))
    text += fmt::format("- {}\n", as_markdown(line));
  std::vector<std::vector<std::string>> fastest{{}};
  for (const Parameter& parameter : run.parameters) fastest[0].push_back(parameter.name);
  fastest[0].emplace_back("ms in the search");
  for (const std::size_t index : results.ranking()) {
    if (fastest.size() > kMostMarkdownRows) break;
    std::vector<std::string>& row = fastest.emplace_back();
    for (const auto& [name, value] : results.trials[index].parameters)
      row.push_back(value.display());
    row.push_back(significant(results.trials[index].timing->time));
  }
  std::vector<std::vector<std::string>> failures{{"the first failures", "status", "message"}};
  for (const Trial& trial : results.trials) {
    if (trial.status > Status::pruned && failures.size() <= kMostMarkdownRows)
      failures.push_back(
          {describe(trial.parameters), std::string(name_of(trial.status)), trial.message});
  }
  return text + '\n' + markdown_table(fastest) + markdown_table(failures);
}

}  // namespace

std::string markdown_report(const std::vector<Results>& all) {
  const std::vector<Series> series = series_of(all);
  std::string text = "# Tuning results\n\n" + markdown_table(series_table(series));
  for (const Series& one : series) text += markdown_table(winners_table(one));
  for (const Series& one : series) {
    for (const Results* results : one.runs) text += markdown_section(one.label, *results);
  }
  return text;
}

}  // namespace hiptune
