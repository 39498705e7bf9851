#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hiptune {

struct CsvRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

/// The separator is the first comma, semicolon or tab. Cells may be quoted, and are trimmed. Rows
/// with nothing in them are left out, as are empty columns at the end. Throws an InputError that
/// names `origin`.
std::vector<CsvRow> parse_csv(std::string_view text, std::string_view origin);

}  // namespace hiptune
