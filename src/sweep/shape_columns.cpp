#include "sweep/shape_columns.hpp"

#include <fmt/format.h>

#include <set>

#include "support/enum_names.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::int64_t kNotTransposed = 111;

std::optional<std::string> spelt_as_in(const std::vector<std::string>& known,
                                       const std::string& name) {
  if (std::ranges::count(known, name) > 0) return name;
  const auto plain = [](const std::string& word) {
    std::string text = lower_case(word);
    std::erase(text, '_');
    return text;
  };
  const auto alike = std::ranges::find(known, plain(name), plain);
  return alike == known.end() ? std::nullopt : std::optional(*alike);
}

class Columns {
 public:
  explicit Columns(const std::vector<Problem>& problems) {
    for (const Problem& problem : problems) {
      const ProblemDefinition& own = problem.definition();
      has_precisions_ = has_precisions_ || !own.precisions.empty();
      for (const auto& [name, usual] : own.sizes) {
        sizes_.push_back(name);
        if (lower_case(name).starts_with("trans") && usual.number() >= kNotTransposed)
          transposes_.insert(name);
      }
      for (const Argument& argument : own.arguments) {
        if (argument.as<ScalarArgument>() != nullptr) scalars_.push_back(argument.name);
      }
    }
  }

  const std::vector<std::string>& sizes() const { return sizes_; }

  /// Returns false for a column that means nothing to the problems.
  bool add(const std::string& column, const Value& cell, bool is_size, const std::string& where,
           SweepPoint& point) const {
    const auto refuse = [&](std::string_view wanted) {
      throw InputError(fmt::format("{}: {} is '{:.40}', not {}", where, column,
                                   one_line(cell.display()), wanted));
    };
    if (const auto size = spelt_as_in(sizes_, column)) {
      const Value value = transposes_.contains(*size) ? as_transpose(cell) : cell;
      if (!is_size && value == cell) refuse("a positive whole number under 2^53");
      point.sizes.emplace_back(*size, value);
    } else if (const auto scalar = spelt_as_in(scalars_, column)) {
      if (!cell.is_number()) refuse("a number");
      point.scalars.emplace_back(*scalar, cell.is_bool() ? Value(cell.integer()) : cell);
    } else if (has_precisions_ && spelt_as_in({"dtype", "type", "datatype", "precision"}, column)) {
      const std::string name = cell.display();
      point.precision = find_precision(name.substr(name.rfind('.') + 1), where);
    } else {
      return false;
    }
    return true;
  }

 private:
  /// Returns BLAS's number for any way of writing it.
  static Value as_transpose(const Value& cell) {
    const std::string word = lower_case(cell.display());
    if (word == "n" || word == "false" || word == "0") return kNotTransposed;
    if (word == "t" || word == "true" || word == "1") return kNotTransposed + 1;
    return word == "c" ? Value(kNotTransposed + 2) : cell;
  }

  std::vector<std::string> sizes_;
  std::vector<std::string> scalars_;
  std::set<std::string> transposes_;
  bool has_precisions_ = false;
};

}  // namespace

std::vector<SweepPoint> points_for(const std::vector<Shape>& shapes,
                                   const std::vector<Problem>& problems,
                                   std::vector<std::string>& notes) {
  const Columns columns(problems);
  std::set<std::string> no_sizes;
  for (const Shape& shape : shapes) {
    for (const auto& [name, cell] : shape.others) no_sizes.insert(name);
  }
  std::set<std::string> skipped;
  std::vector<SweepPoint> points;
  for (const Shape& shape : shapes) {
    const std::string where =
        shape.origin.empty() ? option_name("SweepOptions::shapes") : shape.origin;
    if (shape.is_total) {
      notes.push_back(where + " is a row of totals, and is left out");
      continue;
    }
    SweepPoint& point =
        points.emplace_back(SweepPoint{{.weight = shape.weight, .origin = shape.origin}});
    for (const auto& [name, cell] : shape.sizes) {
      if (columns.add(name, cell, true, where, point)) continue;
      // A column of nothing but positive integers is likely a size under another name.
      if (!no_sizes.contains(name) && cell != Value(1))
        throw InputError(fmt::format("{}: {}", where, unknown_name("size", name, columns.sizes())));
      skipped.insert(name);
    }
    for (const auto& [name, cell] : shape.others) {
      if (!columns.add(name, cell, false, where, point)) skipped.insert(name);
    }
    if (point.sizes.empty() || !(shape.weight > 0))
      throw InputError(fmt::format("{}: a shape needs a size and a positive weight", where));
  }
  if (points.empty() && !shapes.empty())
    throw option_error("SweepOptions::shapes", "it has only totals");
  for (const std::string& name : skipped)
    notes.push_back(fmt::format(
        "The column {} means nothing to this problem, so the shapes are tuned without it", name));
  return points;
}

}  // namespace hiptune
