#include "results/csv_recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/csv.hpp"
#include "support/enum_names.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxColumns = 65;

std::size_t time_column(const CsvRow& header, const std::string& file) {
  const std::vector<std::string>& cells = header.cells;
  const auto is_time = [](const std::string& name) { return lower_case(name) == "time_ms"; };
  const auto found = std::ranges::find_if(cells, is_time);
  if (found == cells.end() || cells.size() < 2 || cells.size() > kMaxColumns) {
    throw InputError(fmt::format(
        "{}: line {}: expected a header of 1 to {} parameters and 'time_ms', with nothing above it",
        file, header.line, kMaxColumns - 1));
  }
  std::set<std::string> names;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty() || !names.insert(is_time(cells[i]) ? "time_ms" : cells[i]).second) {
      throw InputError(
          fmt::format("{}: line {}: column {} needs a name of its own", file, header.line, i + 1));
    }
  }
  return found - cells.begin();
}

/// Data frames and spreadsheets may write 64 as 64.0.
void restore_whole_numbers(std::vector<Trial>& trials, std::size_t column) {
  const auto is_whole = [&](const Trial& trial) {
    const Value& value = trial.parameters[column].second;
    return value.is_integer() || (value.is_number() && std::abs(value.number()) < 0x1p53 &&
                                  value.number() == std::floor(value.number()));
  };
  if (!std::ranges::all_of(trials, is_whole)) return;
  for (Trial& trial : trials) {
    Value& value = trial.parameters[column].second;
    if (!value.is_integer()) value = static_cast<std::int64_t>(value.number());
  }
}

void require_cells(const CsvRow& row, const CsvRow& header, const std::string& file) {
  if (row.cells.size() != header.cells.size()) {
    throw InputError(fmt::format("{}: line {}: {} cells, but the header has {}", file, row.line,
                                 row.cells.size(), header.cells.size()));
  }
}

Trial trial_of(const CsvRow& row, const CsvRow& header, std::size_t time, const std::string& file) {
  require_cells(row, header, file);
  Trial trial{{}, Status::launch_failed, "the recording has no time for it"};
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (i == time) continue;
    if (row.cells[i].empty()) {
      throw InputError(
          fmt::format("{}: line {}: {} has no value", file, row.line, one_line(header.cells[i])));
    }
    trial.parameters.emplace_back(header.cells[i], value_from_text(row.cells[i]));
  }
  if (row.cells[time].empty()) return trial;
  const Value value = value_from_text(row.cells[time]);
  if (!value.is_number() || value.is_bool() || value.number() <= 0) {
    throw InputError(
        fmt::format("{}: line {}: time_ms is '{:.40}', not a positive number with a decimal point, "
                    "nor empty for a failure",
                    file, row.line, one_line(row.cells[time])));
  }
  const double ms = value.number();
  return {.parameters = std::move(trial.parameters), .timing = Timing{ms, ms, ms, 1}};
}

CsvTrials plain_trials(const std::vector<CsvRow>& rows, const std::string& file) {
  CsvTrials read;
  const std::size_t time = time_column(rows[0], file);
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    read.trials.push_back(trial_of(*row, rows[0], time, file));
    read.lines.push_back(row->line);
  }
  for (std::size_t i = 0; i + 1 < rows[0].cells.size(); ++i) restore_whole_numbers(read.trials, i);
  return read;
}

/// A report has the sizes and the parameters between these two groups of columns.
constexpr std::array kRunColumns{"kernel", "precision", "device"};
constexpr std::array kVerdictColumns{"status", "time_ms",    "rate",   "unit",
                                     "best",   "compile_ms", "message"};

bool is_report(const std::vector<std::string>& header) {
  const auto is_named = [](const char* name, const std::string& cell) {
    return lower_case(cell) == name;
  };
  return header.size() > kRunColumns.size() + kVerdictColumns.size() &&
         std::equal(kRunColumns.begin(), kRunColumns.end(), header.begin(), is_named) &&
         std::equal(kVerdictColumns.rbegin(), kVerdictColumns.rend(), header.rbegin(), is_named);
}

/// A report does not mark where its sizes end. They come first, are the same in all rows, and by
/// custom are not named in capitals. To take one for a parameter does no harm.
bool holds_a_size(const std::vector<CsvRow>& rows, std::size_t column) {
  return rows.size() > 2 &&
         std::ranges::any_of(rows[0].cells[column], [](char c) { return c >= 'a' && c <= 'z'; }) &&
         std::all_of(rows.begin() + 1, rows.end(),
                     [&](const CsvRow& row) { return row.cells[column] == rows[1].cells[column]; });
}

/// Undoes the apostrophe that keeps a spreadsheet from running a cell.
std::string unguarded(const std::string& cell) {
  return cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
}

CsvTrials report_trials(const std::vector<CsvRow>& rows, const std::string& file) {
  const std::size_t status = rows[0].cells.size() - kVerdictColumns.size();
  const std::size_t time = status + 1;
  const std::size_t best = status + 4;
  int winners = 0;
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    require_cells(*row, rows[0], file);
    winners += row->cells[best] == "1" ? 1 : 0;
    if (winners > 1 || !std::equal(row->cells.begin(), row->cells.begin() + kRunColumns.size(),
                                   rows[1].cells.begin())) {
      throw InputError(fmt::format("{}: line {}: it is of a second run, and a recording holds one",
                                   file, row->line));
    }
  }
  std::size_t first = kRunColumns.size();
  while (first + 1 < status && holds_a_size(rows, first)) ++first;
  std::vector<CsvRow> plain;
  for (const CsvRow& row : rows) {
    CsvRow& kept = plain.emplace_back(CsvRow{.line = row.line, .cells = {row.cells[time]}});
    for (std::size_t i = first; i < status; ++i) kept.cells.push_back(unguarded(row.cells[i]));
  }
  CsvTrials read = plain_trials(plain, file);
  for (std::size_t i = 0; i < read.trials.size(); ++i) {
    const CsvRow& row = rows[i + 1];
    const auto verdict =
        from_name<Status>(row.cells[status], "status", fmt::format("{}: line {}", file, row.line));
    Trial& trial = read.trials[i];
    if (verdict != Status::ok)
      trial = {.parameters = trial.parameters, .status = verdict, .message = row.cells.back()};
  }
  return read;
}

}  // namespace

CsvTrials parse_csv_trials(std::string_view text, const std::string& file) {
  const std::vector<CsvRow> rows = parse_csv(text, file);
  if (rows.empty()) return {};
  return is_report(rows[0].cells) ? report_trials(rows, file) : plain_trials(rows, file);
}

}  // namespace hiptune
