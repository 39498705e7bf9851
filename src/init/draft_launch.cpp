#include "init/draft_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::string_view kAxes = "xyz";
constexpr std::int64_t kMostThreads = 1024;
constexpr std::int64_t kMostBlocksInYAndZ = 65535;

/// One side of the block.
struct BlockSide {
  std::string expression;
  /// The side in the reference, and so the source's own where it has one.
  std::int64_t first = 0;
  bool is_parameter = false;
  bool is_own = false;
};

bool reads(const KernelBody& body, std::string_view variable, std::size_t axis) {
  return body.text.find(fmt::format("{}.{}", variable, kAxes[axis])) != std::string::npos;
}

Expression expression_from(const std::string& text) {
  const bool is_number = text.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? Expression(std::stoll(text)) : Expression(text);
}

/// Turns an attribute's arguments from C++ into expressions, as far as plain arithmetic goes.
std::vector<std::string> attribute_arguments(const std::string& text) {
  static const std::regex kSuffix(R"(\b(\d+)[uUlL]+\b)");
  const std::string python =
      boost::replace_all_copy(std::regex_replace(text, kSuffix, "$1"), "/", "//");
  const std::vector<std::string_view> parts = split(python, ',');
  std::vector<std::string> arguments(parts.size());
  std::ranges::transform(parts, arguments.begin(), trimmed);
  return arguments;
}

class LaunchDrafter {
 public:
  LaunchDrafter(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft)
      : facts_(facts), body_(facts.body), sizes_(sizes), draft_(draft), scope_(sizes.scope) {}

  void run() {
    if (!body_.launch_bounds.empty())
      bound_ = positive(attribute_arguments(body_.launch_bounds)[0]).value_or(0);

    if (!take_block_from_launch()) guess_block();
    add_parameters();
    std::vector<std::string> grid = choose_grid();
    fit_to_cluster(grid);
    LaunchRule launch{.kernel = facts_.name, .shared_bytes = expression_from(shared_bytes())};
    launch.cooperative = body_.synchronizes_grid;
    for (const BlockSide& side : block_) launch.block.push_back(expression_from(side.expression));
    for (const std::string& side : grid) launch.grid.push_back(expression_from(side));
    draft_.definition.launches = {std::move(launch)};
  }

 private:
  std::optional<std::int64_t> positive(const std::string& text) const {
    const std::optional<Value> value = number_from(text, scope_);
    return value && value->is_integer() && value->integer() > 0 ? std::optional(value->integer())
                                                                : std::nullopt;
  }

  /// Puts the draft's own names in place of the reader's marks.
  std::string resolved(std::string text) const {
    for (std::size_t i = facts_.parameters.size(); i-- > 0;) {
      boost::replace_all(text, fmt::format("${}", i),
                         sizes_.expression_of(facts_.parameters[i].whole));
    }
    for (std::size_t axis = 0; axis < kAxes.size(); ++axis) {
      const std::string side = axis < block_.size() ? block_[axis].expression : "1";
      const bool is_word = side.find(' ') == std::string::npos;
      boost::replace_all(text, fmt::format("${}", kAxes[axis]), is_word ? side : '(' + side + ')');
    }
    return text;
  }

  /// Returns a setting whose name says that it is this side of the block.
  const Setting* block_setting(std::size_t axis, std::size_t dimensions) const {
    static const std::regex kBlockName(
        "k?(block(_?(size|dim|threads))?|threads(_?per_?block)?|n(um)?_?threads)(_?([xyz]))?",
        std::regex::icase);
    for (const Setting& setting : facts_.settings) {
      std::smatch match;
      if (!std::regex_match(setting.name, match, kBlockName)) continue;
      // Without an axis it is each side of a square block, if so many threads are allowed.
      const bool fits =
          match[7].matched
              ? lower_case(match[7].str())[0] == kAxes[axis]
              : dimensions == 1 || (axis < 2 && (!setting.is_own || setting.value <= 32));
      if (fits && setting.value <= kMostThreads) return &setting;
    }
    return nullptr;
  }

  std::string new_parameter(std::size_t axis, std::size_t dimensions) const {
    std::string name = dimensions == 1 ? "BLOCK" : std::string("BLOCK_") + "XYZ"[axis];
    while (std::ranges::count(facts_.taken_names, name) > 0 || scope_.contains(name))
      name.insert(0, "LAUNCH_");
    return name;
  }

  const Setting* setting_named(const std::string& name) const {
    const auto found = std::ranges::find(facts_.settings, name, &Setting::name);
    return found == facts_.settings.end() ? nullptr : &*found;
  }

  bool take_block_from_launch() {
    std::vector<std::string> sides = facts_.launch.block;
    while (sides.size() > 1 && sides.back() == "1") sides.pop_back();
    std::vector<BlockSide> block;
    std::int64_t threads = 1;
    for (const std::string& text : sides) {
      const std::optional<std::int64_t> value = positive(resolved(text));
      if (!value || *value > kMostThreads / threads) return false;
      threads *= *value;
      const std::size_t axis = block.size();
      const bool is_number = number_from(text, {}).has_value();
      BlockSide side{.expression = is_number ? std::to_string(*value) : resolved(text),
                     .first = *value,
                     .is_own = true};
      const Setting* named = block_setting(axis, sides.size());
      if (setting_named(side.expression) != nullptr) {
        side.is_parameter = true;
      } else if (named != nullptr && named->value == *value) {
        side = {named->name, *value, true, true};
      } else if (named != nullptr && text.find('$') != std::string::npos) {
        // The sizes may be guesses, whereas the kernel is compiled for the setting.
        return false;
      } else if (reads(body_, "blockDim", axis) && *value > 1 && is_number) {
        side = {new_parameter(axis, sides.size()), *value, true, true};
      }
      block.push_back(side);
    }
    block_ = block;
    return !block_.empty();
  }

  void guess_block() {
    const std::size_t dimensions = reads(body_, "threadIdx", 2)   ? 3
                                   : reads(body_, "threadIdx", 1) ? 2
                                                                  : 1;
    // Bounds that cannot be worked out here surely allow one warp.
    const bool has_unknown_bound = !body_.launch_bounds.empty() && bound_ == 0;
    const std::int64_t usual = std::array{has_unknown_bound ? 32 : 256, 8, 4}[dimensions - 1];
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      const Setting* named = block_setting(axis, dimensions);
      if (named != nullptr) {
        const bool keeps_value = named->is_own || dimensions == 1 || body_.has_static_assert;
        block_.push_back({named->name, keeps_value ? named->value : usual, true, named->is_own});
      } else if (dimensions == 1 && bound_ > 0 && !reads(body_, "blockDim", 0)) {
        block_.push_back({std::to_string(bound_), bound_, false, true});
      } else {
        const std::int64_t first = dimensions == 1 && bound_ > 0 ? std::min(usual, bound_) : usual;
        block_.push_back({new_parameter(axis, dimensions), first, true, false});
      }
    }
    if (!std::ranges::all_of(block_, &BlockSide::is_own))
      draft_.notes.emplace_back("The block is guessed");
  }

  /// Offers only values that are sure to compile where the first does: a static_assert may refuse
  /// any other, and a larger block may need more shared memory than there is.
  Value::List values_of(const BlockSide& side) const {
    Value::List values{side.first};
    if (body_.has_static_assert && setting_named(side.expression) != nullptr) return values;
    const bool may_grow = !body_.has_static_shared && bound_ == 0;
    for (const std::int64_t value :
         block_.size() == 1 ? std::vector{64, 128, 256, 512, 1024} : std::vector{8, 16, 32}) {
      if (value < side.first || (value > side.first && may_grow)) values.emplace_back(value);
    }
    return values;
  }

  void add_parameters() {
    std::vector<ParameterRule>& parameters = draft_.definition.parameters;
    const auto add = [&](const std::string& name, const Value::List& values) {
      if (std::ranges::count(parameters, name, &ParameterRule::name) > 0) return;
      parameters.push_back({name, Expression::constant(values)});
      scope_.insert_or_assign(name, values[0]);
    };
    for (const BlockSide& side : block_) {
      if (side.is_parameter) add(side.expression, values_of(side));
    }
    if (!parameters.empty())
      draft_.definition.constraints.emplace_back(threads() + " <= max_threads_per_block");
    std::vector<std::string> guessed;
    for (const Setting& setting : facts_.settings) {
      add(setting.name, {setting.value});
      if (!setting.is_own) guessed.push_back(setting.name);
    }
    if (!guessed.empty())
      draft_.notes.push_back(fmt::format("These values are guessed: {}", fmt::join(guessed, ", ")));
  }

  std::string threads() const {
    std::string product = "$x";
    for (std::size_t axis = 1; axis < block_.size(); ++axis)
      product += fmt::format(" * ${}", kAxes[axis]);
    return resolved(product);
  }

  /// The source may write a side of the block as a number, which must follow the parameter.
  std::string following_block(const std::string& text, std::size_t axis) const {
    if (axis >= block_.size() || !block_[axis].is_parameter) return text;
    const std::regex divisor(fmt::format(R"((// |, ){}(?=\)|$| [-+]))", block_[axis].first));
    return std::regex_replace(text, divisor, "$1" + block_[axis].expression);
  }

  std::optional<std::vector<std::string>> grid_from_launch() const {
    std::vector<std::string> grid;
    for (const std::string& text : facts_.launch.grid) {
      grid.push_back(following_block(resolved(text), grid.size()));
      const std::optional<std::int64_t> blocks = positive(grid.back());
      if (!blocks || (grid.size() > 1 && *blocks > kMostBlocksInYAndZ)) return std::nullopt;
    }
    while (grid.size() > 1 && grid.back() == "1") grid.pop_back();
    return grid.empty() ? std::nullopt : std::optional(grid);
  }

  /// In `blockIdx.x * cols`, with a size for cols, each block takes a row, so the grid is another
  /// size.
  std::optional<std::string> size_of_rows(std::size_t axis) const {
    const std::string index = fmt::format("blockIdx.{}", kAxes[axis]);
    const auto scales_index = [&](const auto& size) {
      return std::regex_search(
          body_.text, std::regex(fmt::format(R"({0} \* {1}\b|\b{1} \* {0})", index, size.first)));
    };
    if (std::ranges::none_of(sizes_.sizes, scales_index)) return std::nullopt;
    const auto rows = std::ranges::find_if_not(sizes_.sizes, scales_index);
    return rows == sizes_.sizes.end() ? "1" : rows->first;
  }

  std::vector<std::string> guessed_grid() const {
    std::vector<std::string> grid;
    for (std::size_t axis = 0; axis < dimensions_of(body_); ++axis) {
      const std::string& size = sizes_.sizes[std::min(axis, sizes_.sizes.size() - 1)].first;
      std::string side =
          fmt::format("ceil_div({}, {})", size, resolved(std::string("$") + kAxes[axis]));
      if (const std::optional<std::string> rows = size_of_rows(axis)) {
        side = *rows;
      } else if (axis >= block_.size()) {
        side = reads(body_, "blockIdx", axis) ? size : "1";
      }
      if (axis > 0 && positive(side) > kMostBlocksInYAndZ)
        side = fmt::format("min({}, {})", side, kMostBlocksInYAndZ);
      grid.push_back(side);
    }
    return grid;
  }

  std::vector<std::string> choose_grid() {
    if (body_.synchronizes_grid) {
      draft_.notes.emplace_back(
          "The kernel synchronises its grid, so the launch is cooperative. Its grid is guessed: "
          "one block per compute unit");
      return {"compute_units"};
    }
    if (std::optional<std::vector<std::string>> grid = grid_from_launch()) {
      draft_.notes.push_back("The grid is that of the launch at " + facts_.launch.place);
      return *grid;
    }
    draft_.notes.push_back(fmt::format("The grid is guessed: one {}",
                                       size_of_rows(0) ? "block per row" : "thread per element"));
    return guessed_grid();
  }

  /// The kernel carries its cluster's shape itself, but the grid must hold whole clusters.
  void fit_to_cluster(std::vector<std::string>& grid) const {
    if (body_.cluster.empty()) return;
    const std::vector<std::string> cluster = attribute_arguments(body_.cluster);
    for (std::size_t axis = 0; axis < std::min(cluster.size(), kAxes.size()); ++axis) {
      if (positive(cluster[axis]).value_or(1) == 1) continue;
      grid.resize(std::max(grid.size(), axis + 1), "1");
      grid[axis] = fmt::format("ceil_div({0}, {1}) * {1}", grid[axis], *positive(cluster[axis]));
    }
  }

  std::string shared_bytes() {
    if (!body_.has_dynamic_shared) return "0";
    std::string own = resolved(facts_.launch.shared_bytes);
    // No GPU has more, so a larger amount comes from a guessed size.
    constexpr std::int64_t kMostSharedBytes = 227 * 1024;
    if (positive(own).value_or(kMostSharedBytes + 1) <= kMostSharedBytes) return own;
    draft_.notes.emplace_back("The dynamic shared memory is guessed: 16 bytes per thread");
    return "16 * " + threads();
  }

  const KernelFacts& facts_;
  const KernelBody& body_;
  const DraftSizes& sizes_;
  Draft& draft_;
  /// The default sizes and the first value of each parameter.
  Scope scope_;
  /// The kernel's __launch_bounds__, or 0.
  std::int64_t bound_ = 0;
  std::vector<BlockSide> block_;
};

}  // namespace

std::size_t dimensions_of(const KernelBody& body) {
  std::size_t dimensions = kAxes.size();
  while (dimensions > 1 && !reads(body, "Idx", dimensions - 1)) --dimensions;
  return dimensions;
}

void draft_launch(const KernelFacts& facts, const DraftSizes& sizes, Draft& draft) {
  LaunchDrafter(facts, sizes, draft).run();
}

}  // namespace hiptune
