// Debian's readers will not do: Eigen's ignores symmetry, and CHOLMOD's makes up values for a
// pattern and names no line.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "builtin/sparse/matrix.hpp"
#include "support/enum_names.hpp"
#include "support/files.hpp"

namespace hiptune::sparse {
namespace {

constexpr std::size_t kMaxMatrixBytes = 16'384 * kMiB;
constexpr std::int64_t kMaxSide = std::int64_t{1} << 28;

enum class Symmetry { general, symmetric, skew, hermitian };

class MarketReader {
 public:
  explicit MarketReader(const std::string& path)
      : path_(path), text_(read_gzip_or_text(path, kMaxMatrixBytes)), rest_(text_) {}

  Matrix read() {
    read_banner();
    if (!next_line(false)) fail("the file ends before its sizes");
    rows_ = whole("the number of rows", 1, kMaxSide);
    columns_ = whole("the number of columns", 1, kMaxSide);
    if (symmetry_ != Symmetry::general && rows_ != columns_)
      fail("only a square matrix can be symmetric");
    const std::int64_t triangle = rows_ * (rows_ + (symmetry_ == Symmetry::skew ? -1 : 1)) / 2;
    const std::int64_t count = !dense_ ? whole("the number of entries", 0, INT64_MAX)
                               : symmetry_ == Symmetry::general ? rows_ * columns_
                                                                : triangle;
    end_line();
    entries_.reserve(std::min<std::size_t>(count, rest_.size() / 2) *
                     (symmetry_ == Symmetry::general ? 1 : 2));
    Nonzero entry{first_row(0) - 1, 0, {}};
    for (std::int64_t i = 0; i < count; ++i) {
      if (!next_line(false))
        fail(fmt::format("the file is truncated: it ends after {} of its {} entries", i, count));
      read_entry(entry);
    }
    if (next_line(false))
      fail(fmt::format("there are more entries than the {} that the file declares", count));
    if (entries_.empty()) fail("the matrix has no entries, so there is nothing to tune");
    std::string().swap(text_);
    return {rows_, columns_, entries_};
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(
        fmt::format("{}: line {}: {}", path_, std::max<std::size_t>(number_, 1), cause));
  }

  bool next_line(bool with_comments) {
    while (!rest_.empty()) {
      const std::size_t end = std::min(rest_.find('\n'), rest_.size());
      line_ = trimmed(rest_.substr(0, end));
      rest_.remove_prefix(std::min(end + 1, rest_.size()));
      ++number_;
      if (!line_.empty() && (with_comments || line_[0] != '%')) return true;
    }
    return false;
  }

  std::string_view word(std::string_view what) {
    const auto is_gap = [](char c) { return c == ' ' || c == '\t'; };
    const auto* const start = std::ranges::find_if_not(line_, is_gap);
    const std::string_view found(start, std::find_if(start, line_.end(), is_gap));
    if (found.empty())
      fail(fmt::format("{} is missing{}", what, rest_.empty() ? "; is the file truncated?" : ""));
    line_ = {found.end(), line_.end()};
    return found;
  }

  void end_line() const {
    if (!line_.empty()) fail(fmt::format("'{:.40}' is one thing too many", one_line(line_)));
  }

  /// Returns whether all of the text is a number that fits the type.
  template <class T>
  static bool parse(std::string_view text, T& value) {
    const auto [end, error] =
        std::from_chars(text.begin() + (text[0] == '+' ? 1 : 0), text.end(), value);
    return error == std::errc() && end == text.end();
  }

  double real(std::string_view what) {
    const std::string_view text = word(what);
    double value = 0;
    if (!parse(text, value)) {
      // Fortran writes its exponents with a D. The wider type takes a number that is too small for
      // a double, which then rounds to zero.
      std::string with_e = lower_case(text);
      std::ranges::replace(with_e, 'd', 'e');
      long double wide = 0;
      if (!parse(with_e, wide))
        fail(fmt::format("expected {}, got '{:.40}'", what, one_line(text)));
      value = static_cast<double>(wide);
    }
    if (!std::isfinite(value)) fail(fmt::format("expected {}, got '{:.40}'", what, one_line(text)));
    return value;
  }

  std::int64_t whole(std::string_view what, std::int64_t least, std::int64_t most) {
    const std::string_view text = word(what);
    std::int64_t value = 0;
    if (!parse(text, value)) fail(fmt::format("expected {}, got '{:.40}'", what, one_line(text)));
    if (value < least || value > most)
      fail(fmt::format("{} is {}, out of the range {} to {}", what, value, least, most));
    return value;
  }

  std::size_t one_of(const std::vector<std::string>& names, std::string_view what) {
    const std::string own = lower_case(word(what));
    const auto found = std::ranges::find(names, own);
    if (found == names.end()) fail(unknown_name(what, own, names));
    return found - names.begin();
  }

  void read_banner() {
    if (!next_line(true) || !lower_case(word("the banner")).ends_with("%matrixmarket"))
      fail("a Matrix Market file starts with %%MatrixMarket");
    one_of({"matrix"}, "object");
    dense_ = one_of({"coordinate", "array"}, "format") == 1;
    parts_ = std::array{0, 1, 1, 1, 1, 2}[one_of(
        {"pattern", "real", "double", "integer", "unsigned-integer", "complex"}, "field")];
    symmetry_ = static_cast<Symmetry>(
        one_of({"general", "symmetric", "skew-symmetric", "hermitian"}, "symmetry"));
    if (dense_ && parts_ == 0) fail("an array cannot be a pattern");
  }

  /// An array lists each column, and of a symmetric matrix only the lower part.
  std::int64_t first_row(std::int64_t column) const {
    return symmetry_ == Symmetry::general ? 0 : column + (symmetry_ == Symmetry::skew ? 1 : 0);
  }

  void read_entry(Nonzero& entry) {
    if (!dense_) {
      entry.row = whole("the row", 1, rows_) - 1;
      entry.column = whole("the column", 1, columns_) - 1;
    } else if (++entry.row == rows_) {
      entry.row = first_row(++entry.column);
    }
    entry.value = parts_ == 0 ? 1 : real("a finite value");
    if (parts_ == 2) entry.value.imag(real("an imaginary part"));
    end_line();
    if (dense_ && entry.value == 0.0) return;
    entries_.push_back(entry);
    if (symmetry_ == Symmetry::skew && entry.row == entry.column && entry.value != 0.0)
      fail("a skew-symmetric matrix has zeros on its diagonal");
    if (symmetry_ == Symmetry::general || entry.row == entry.column) return;
    entries_.push_back({entry.column, entry.row,
                        symmetry_ == Symmetry::skew        ? -entry.value
                        : symmetry_ == Symmetry::hermitian ? std::conj(entry.value)
                                                           : entry.value});
  }

  const std::string& path_;
  std::string text_;
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
  bool dense_ = false;
  int parts_ = 1;
  Symmetry symmetry_ = Symmetry::general;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::vector<Nonzero> entries_;
};

}  // namespace

Matrix read_matrix_market(const std::string& path) { return MarketReader(path).read(); }

}  // namespace hiptune::sparse
