// The layout of tables on a terminal, as pure functions of its width. No line that they return is
// wider than that width, provided that it is at least 2 columns.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hiptune {

/// Returns the number of columns that UTF-8 text takes. East Asian characters and emoji take two.
std::size_t display_width(std::string_view text);

/// Breaks text into lines at spaces. It splits a word only if that is wider than a whole line.
std::vector<std::string> wrap_words(std::string_view text, std::size_t width);

struct TableColumn {
  std::string label;
  /// The width of the widest value that is expected, whatever the label's width.
  std::size_t width = 0;
  /// An optional column is left out if the table does not fit otherwise.
  bool optional = false;
};

struct RowStatus {
  std::string text;
  /// This word of up to 6 characters takes the text's place in a row that has no room for it.
  std::string brief;
  /// If this is set, a text that has no room in its row follows on lines of its own.
  bool keep_text = true;
};

/// A line in two parts, so that the caller can colour the status.
struct TableLine {
  std::string cells;
  std::string status;
};

/// A table whose rows arrive one at a time, with a status after the last column.
///
/// The layout takes the first form that fits: columns between bars, columns between spaces, and
/// columns as narrow as their values under staggered labels:
///
///          TILE_M
///          |   TILE_N
///          |   | VECTOR
///     ID   |   | | time (ms) status
///      1  64 128 4     2.582 results match
///
/// Then it shortens the status, and drops the optional columns. If even that is too wide, each row
/// becomes a wrapped list of `label=value`.
class TableLayout {
 public:
  TableLayout(std::vector<TableColumn> columns, std::size_t width);

  std::vector<std::string> header() const;
  std::string rule() const;
  /// `cells` has one value for each of the constructor's columns, the optional ones included.
  std::vector<TableLine> row(const std::vector<std::string>& cells, const RowStatus& status) const;

 private:
  /// What one attempt at a layout may use.
  struct Style {
    std::string_view separator;
    std::size_t header_lines = 1;
    std::size_t status_width = 0;
    bool optional_columns = true;
  };

  /// Where a column stands, and where its label does.
  struct Slot {
    std::size_t column = 0;
    std::size_t width = 0;
    /// At level 0 the label is right above the values. A higher one has a line down to them.
    std::size_t level = 0;
  };

  bool try_style(const Style& style);
  bool has_bars() const;
  std::string join_cells(const std::vector<std::string>& cells) const;
  std::vector<TableLine> row_as_list(const std::vector<std::string>& cells,
                                     const RowStatus& status) const;

  std::vector<TableColumn> columns_;
  std::size_t width_;
  std::string_view separator_;
  /// Empty if no style fits, so that the rows are lists.
  std::vector<Slot> slots_;
};

/// Lays out a finished table whose first row holds the labels. The leading columns that fit stay
/// columns, and the others follow each row as wrapped `label: value`. All rows have the same size.
std::vector<std::string> fit_columns(const std::vector<std::vector<std::string>>& rows,
                                     std::size_t width);

}  // namespace hiptune
