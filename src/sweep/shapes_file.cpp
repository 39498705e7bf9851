// Reads a list of shapes, as spreadsheets save it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "hiptune/shapes.hpp"
#include "support/csv.hpp"
#include "support/enum_names.hpp"
#include "support/files.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxShapesBytes = 16 * kMiB;
constexpr std::array kRemarkColumns{"name", "label", "comment"};

Value value_in(std::string cell, const std::string& column, const std::string& where) {
  constexpr std::size_t kLongestNumber = 40;
  static const std::regex kGrouped(R"([1-9]\d{0,2}([.,' ]\d{3})+)");
  if (cell.size() <= kLongestNumber && std::regex_match(cell, kGrouped)) {
    throw InputError(fmt::format(
        "{}: {} is '{}', whose mark could be a decimal point or set thousands apart; write it "
        "without one, or with fewer decimals",
        where, column, cell));
  }
  const Value as_written = cell;
  std::ranges::replace(cell, ',', '.');
  const Value value = value_from_text(cell);
  return value.is_number() ? value : as_written;
}

bool is_positive(const Value& value) {
  return value.is_number() && !value.is_bool() && value.number() > 0;
}

bool says_total(const std::string& cell) {
  static const std::regex kTotal(R"((grand |sub-?)?totals?:?|sum:?)", std::regex::icase);
  return cell.size() < 16 && std::regex_match(cell, kTotal);
}

Shape shape_in(const CsvRow& row, const std::vector<std::string>& columns,
               const std::string& file) {
  Shape shape{.origin = fmt::format("{}: line {}", file, row.line)};
  if (row.cells.size() != columns.size()) {
    throw InputError(fmt::format("{}: {} cells, but the header has {}", shape.origin,
                                 row.cells.size(), columns.size()));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string kind = lower_case(columns[i]);
    const bool is_remark = std::ranges::count(kRemarkColumns, kind) > 0;
    if ((i == 0 || is_remark) && says_total(row.cells[i]))
      return {.origin = shape.origin, .is_total = true};
    if (is_remark || (kind == "weight" && row.cells[i].empty())) continue;
    const Value value = value_in(row.cells[i], columns[i], shape.origin);
    if (kind == "weight") {
      if (!is_positive(value))
        throw InputError(fmt::format("{}: {} is '{:.40}', not a positive number", shape.origin,
                                     columns[i], one_line(row.cells[i])));
      shape.weight = value.number();
    } else if (is_positive(value) && value.number() == std::floor(value.number()) &&
               value.number() < 0x1p53) {
      shape.sizes.emplace_back(columns[i], static_cast<std::int64_t>(value.number()));
    } else {
      shape.others.emplace_back(columns[i], value);
    }
  }
  if (shape.sizes.empty() && shape.others.empty())
    throw InputError(fmt::format("{}: no column holds a size", file));
  return shape;
}

}  // namespace

std::vector<Shape> read_shapes(const Path& path) {
  const std::string file = path.string();
  const std::vector<CsvRow> rows = parse_csv(read_text(path, kMaxShapesBytes), file);
  if (rows.size() < 2)
    throw InputError(fmt::format("{}: expected a header of sizes, and a row for each shape", file));
  const std::vector<std::string>& columns = rows[0].cells;
  std::set<std::string> seen;
  for (const std::string& column : columns) {
    if (!is_identifier(column) || !seen.insert(column).second) {
      throw InputError(fmt::format(
          "{}: line {}: expected a header that names each size once, with nothing above it, but a "
          "column is '{:.40}'",
          file, rows[0].line, one_line(column)));
    }
  }
  std::vector<Shape> shapes;
  for (auto row = rows.begin() + 1; row != rows.end(); ++row)
    shapes.push_back(shape_in(*row, columns, file));
  return shapes;
}

}  // namespace hiptune
