#include "report/table_layout.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::string_view kBarSeparator = " | ";
constexpr std::string_view kLeftBorder = "| ";
constexpr std::string_view kStatusLabel = "status";
/// Room for "results match" and the other usual verdicts.
constexpr std::size_t kFullStatusWidth = 14;
constexpr std::size_t kContinuationIndent = 4;

/// Takes the first character off, and returns its columns. A stray byte takes one.
std::size_t take_character(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      std::ssize(text), &character);
  text.remove_prefix(std::max<utf8proc_ssize_t>(bytes, 1));
  return bytes > 0 ? utf8proc_charwidth(character) : 1;
}

/// Returns the bytes of the longest start of `text` that fits, and at least one character's.
std::size_t bytes_that_fit(std::string_view text, std::size_t width) {
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t taken = text.size() - rest.size();
    used += take_character(rest);
    if (used > width && taken > 0) return taken;
  }
  return text.size();
}

std::string padding_for(std::string_view text, std::size_t width) {
  std::string spaces(width - std::min(width, display_width(text)), ' ');
  return spaces;
}

/// Wraps text that continues a row, with an indent where the width allows one.
std::vector<std::string> continuation_lines(std::string_view text, std::size_t width) {
  const std::size_t indent = width >= 4 * kContinuationIndent ? kContinuationIndent : 0;
  std::vector<std::string> lines = wrap_words(text, width - indent);
  for (std::string& line : lines) line.insert(0, indent, ' ');
  return lines;
}

void append_status_lines(std::string_view text, std::size_t width, std::vector<TableLine>& lines) {
  for (std::string& line : continuation_lines(text, width)) {
    lines.push_back({.status = std::move(line)});
  }
}

/// Returns the first `count` cells of each row as left-aligned columns.
std::vector<std::string> leading_columns(const std::vector<std::vector<std::string>>& rows,
                                         std::size_t count) {
  std::vector<std::string> lines(rows.size());
  std::size_t start = 0;
  for (std::size_t column = 0; column < count; ++column) {
    std::size_t widest = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i] += padding_for(lines[i], start) + rows[i][column];
      widest = std::max(widest, display_width(rows[i][column]));
    }
    start += widest + 2;
  }
  return lines;
}

std::size_t widest_line(const std::vector<std::string>& lines) {
  std::size_t widest = 0;
  for (const std::string& line : lines) widest = std::max(widest, display_width(line));
  return widest;
}

}  // namespace

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text);
  return width;
}

std::vector<std::string> wrap_words(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (text = trimmed(text); !text.empty();) {
    std::size_t end = bytes_that_fit(text, width);
    if (end < text.size()) end = std::min(end, text.rfind(' ', end));
    lines.emplace_back(trimmed(text.substr(0, end)));
    text = trimmed(text.substr(end));
  }
  return lines;
}

TableLayout::TableLayout(std::vector<TableColumn> columns, std::size_t width)
    : columns_(std::move(columns)), width_(width) {
  // In a header of two lines, the lines down from the labels would look like bars between columns.
  constexpr std::size_t kFewestStaggeredLines = 3;
  constexpr std::size_t kMostLinesForWideGaps = 5;
  const auto try_staggered = [this](Style style, std::size_t most_lines) {
    for (std::size_t lines = kFewestStaggeredLines; lines <= most_lines; ++lines) {
      style.header_lines = lines;
      if (try_style(style)) return true;
    }
    return false;
  };
  const Style wide_gaps{.separator = "  ", .status_width = kFullStatusWidth};
  if (try_style({.separator = kBarSeparator, .status_width = kFullStatusWidth})) return;
  if (try_style(wide_gaps) || try_staggered(wide_gaps, kMostLinesForWideGaps)) return;
  for (const Style& style :
       {Style{.separator = " ", .status_width = kFullStatusWidth},
        Style{.separator = " ", .status_width = kStatusLabel.size()},
        Style{.separator = " ", .status_width = kStatusLabel.size(), .optional_columns = false}}) {
    if (try_style(style) || try_staggered(style, columns_.size() + kFewestStaggeredLines)) return;
  }
}

/// Places the columns from right to left. A label that is wider than its values starts above their
/// last character, one level above every label that it reaches over. If the header has no such
/// level, the column grows to the label's width instead.
bool TableLayout::try_style(const Style& style) {
  // A label's start counts from the table's right edge.
  struct PlacedLabel {
    std::size_t start;
    std::size_t level;
  };
  std::vector<PlacedLabel> labels{{.start = style.status_width, .level = 0}};
  std::vector<Slot> slots;
  std::size_t used = style.status_width;
  for (std::size_t i = columns_.size(); i-- > 0;) {
    if (columns_[i].optional && !style.optional_columns) continue;
    used += style.separator.size();
    const std::size_t label_width = display_width(columns_[i].label);
    const std::size_t raised_start = used + 1;
    Slot slot{.column = i, .width = std::max<std::size_t>(columns_[i].width, 1)};
    if (label_width > slot.width) {
      slot.level = 1;
      for (const PlacedLabel& other : labels) {
        const bool reaches_it = other.start + label_width >= raised_start;
        if (reaches_it) slot.level = std::max(slot.level, other.level + 1);
      }
      if (slot.level >= style.header_lines || label_width > raised_start) {
        slot = {.column = i, .width = label_width, .level = 0};
      }
    }
    labels.push_back(
        {.start = slot.level > 0 ? raised_start : used + label_width, .level = slot.level});
    used += slot.width;
    slots.push_back(slot);
  }
  if (style.separator == kBarSeparator) used += kLeftBorder.size();
  if (used > width_) return false;
  separator_ = style.separator;
  slots_.assign(slots.rbegin(), slots.rend());
  return true;
}

bool TableLayout::has_bars() const { return separator_ == kBarSeparator; }

std::string TableLayout::join_cells(const std::vector<std::string>& cells) const {
  std::string line(has_bars() ? kLeftBorder : "");
  for (const Slot& slot : slots_) {
    const std::string& cell = cells.at(slot.column);
    line.append(padding_for(cell, slot.width)).append(cell).append(separator_);
  }
  return line;
}

std::vector<std::string> TableLayout::header() const {
  if (slots_.empty()) return {};
  std::vector<std::string> lines;
  const std::size_t top = std::ranges::max(slots_, {}, &Slot::level).level;
  for (std::size_t level = top; level > 0; --level) {
    std::string& line = lines.emplace_back();
    std::size_t start = 0;
    for (const Slot& slot : slots_) {
      if (slot.level >= level) {
        line += padding_for(line, start + slot.width - 1);
        line += slot.level == level ? columns_[slot.column].label : "|";
      }
      start += slot.width + separator_.size();
    }
  }
  std::vector<std::string> labels(columns_.size(), "|");
  for (const Slot& slot : slots_) {
    if (slot.level == 0) labels[slot.column] = columns_[slot.column].label;
  }
  lines.push_back(join_cells(labels).append(kStatusLabel));
  return lines;
}

std::string TableLayout::rule() const {
  std::string line = join_cells(std::vector<std::string>(columns_.size()));
  line.resize(slots_.empty() ? width_ : std::min(width_, line.size() + kFullStatusWidth), ' ');
  std::ranges::replace(line, ' ', '-');
  std::ranges::replace(line, '|', 'x');
  return line;
}

std::vector<TableLine> TableLayout::row(const std::vector<std::string>& cells,
                                        const RowStatus& status) const {
  if (slots_.empty()) return row_as_list(cells, status);
  const std::string joined = join_cells(cells);
  const auto fits = [&](std::string_view text) {
    return display_width(joined) + display_width(text) <= width_;
  };
  if (fits(status.text)) return {{.cells = joined, .status = status.text}};
  // A value can be wider than its column expected.
  if (!fits(status.brief)) return row_as_list(cells, status);
  std::vector<TableLine> lines{{.cells = joined, .status = status.brief}};
  if (status.keep_text) append_status_lines(status.text, width_, lines);
  return lines;
}

std::vector<TableLine> TableLayout::row_as_list(const std::vector<std::string>& cells,
                                                const RowStatus& status) const {
  std::string list;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (cells.at(i) != "-") list += columns_[i].label + '=' + cells[i] + ' ';
  }
  std::vector<TableLine> lines;
  for (const std::string& line : continuation_lines(list, width_)) {
    // The first line has no indent, which shows where the row starts.
    lines.push_back({.cells = lines.empty() ? std::string(trimmed(line)) : line});
  }
  append_status_lines(status.text, width_, lines);
  return lines;
}

std::vector<std::string> fit_columns(const std::vector<std::vector<std::string>>& rows,
                                     std::size_t width) {
  const std::vector<std::string>& labels = rows.at(0);
  std::size_t count = labels.size();
  while (widest_line(leading_columns(rows, count)) > width) --count;
  const std::vector<std::string> leading = leading_columns(rows, count);
  std::vector<std::string> lines;
  if (count > 0) lines = {leading[0], std::string(widest_line(leading), '-')};
  for (std::size_t i = 1; i < rows.size(); ++i) {
    lines.push_back(leading[i]);
    // Short cells share a line. A cell that does not fit in the rest of a line starts a new one.
    std::vector<std::string> paragraphs;
    for (std::size_t column = count; column < labels.size(); ++column) {
      if (rows[i][column] == "-") continue;
      const std::string cell = labels[column] + ": " + rows[i][column];
      if (!paragraphs.empty() &&
          continuation_lines(paragraphs.back() + "; " + cell, width).size() == 1) {
        paragraphs.back() += "; " + cell;
      } else {
        paragraphs.push_back(cell);
      }
    }
    for (const std::string& paragraph : paragraphs) {
      std::ranges::move(continuation_lines(paragraph, width), std::back_inserter(lines));
    }
  }
  return lines;
}

}  // namespace hiptune
