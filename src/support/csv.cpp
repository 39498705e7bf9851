#include "support/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {

std::vector<CsvRow> parse_csv(std::string_view text, std::string_view origin) {
  const std::string_view content = trimmed(text);
  const std::size_t first = content.find_first_of(",;\t");
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  if (first != content.npos) csv_set_delim(&parser, content[first]);

  // The last row is the one that is being read.
  std::vector<CsvRow> rows(1);
  const auto add_cell = [](void* cell, std::size_t size, void* all) {
    static_cast<std::vector<CsvRow>*>(all)->back().cells.emplace_back(
        trimmed({static_cast<char*>(cell), size}));
  };
  const auto end_row = [](int /*end*/, void* all) {
    static_cast<std::vector<CsvRow>*>(all)->emplace_back();
  };
  std::size_t number = 0;
  for (const std::string_view part : split(text, '\n')) {
    const std::string line = std::string(part) + '\n';
    if (++number; rows.back().line == 0) rows.back().line = number;
    if (csv_parse(&parser, line.data(), line.size(), add_cell, end_row, &rows) != line.size())
      throw InputError(
          fmt::format("{}: line {}: {}", origin, number, csv_strerror(csv_error(&parser))));
  }
  if (rows.back().line != 0)
    throw InputError(fmt::format("{}: line {}: a quote is never closed", origin, rows.back().line));
  std::erase_if(
      rows, [](const CsvRow& row) { return std::ranges::all_of(row.cells, &std::string::empty); });
  // A separator may end each line.
  while (!rows.empty() && rows[0].cells.back().empty()) {
    const std::size_t width = rows[0].cells.size();
    for (CsvRow& each : rows) {
      if (each.cells.size() == width && each.cells.back().empty()) each.cells.pop_back();
    }
  }
  return rows;
}

}  // namespace hiptune
