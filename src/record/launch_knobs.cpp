#include "record/launch_knobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "record/code_knobs.hpp"

namespace hiptune::record {
namespace {

constexpr std::int64_t kMostThreads = 1024;

bool has_literal(const std::vector<std::string_view>& literals, std::string_view wanted) {
  return std::ranges::any_of(literals,
                             [&](std::string_view own) { return own.data() == wanted.data(); });
}

/// The source's own value comes first.
std::string values_around(std::int64_t own, std::int64_t least, std::int64_t most) {
  std::vector<std::int64_t> values{own};
  for (std::int64_t factor = 8; factor > 1; factor /= 2) {
    if (own % factor == 0 && own / factor >= least) values.push_back(own / factor);
  }
  for (std::int64_t factor = 2; factor <= 16 && own * factor <= most; factor *= 2)
    values.push_back(own * factor);
  return values.size() > 1 ? fmt::format("[{}]", fmt::join(values, ", ")) : "";
}

std::vector<Tokens> statements_in(Tokens body) {
  std::vector<Tokens> statements;
  for (auto start = body.begin(); start < body.end();) {
    const auto end = std::find_if(
        start, body.end(), [](std::string_view word) { return word.find_first_of(";{}") == 0; });
    statements.emplace_back(start, end);
    start = end == body.end() ? end : end + 1;
  }
  return statements;
}

}  // namespace

LaunchKnobs::LaunchKnobs(const ProgramText& text, const SourceFunction& kernel,
                         std::vector<LaunchShape> shapes)
    : text_(text),
      shapes_(std::move(shapes)),
      reach_(text.reach_of(kernel)),
      own_(reach_),
      sites_(launch_sites_of(text, kernel).value_or(std::vector<LaunchSite>())) {
  const auto is_shared = [&](const SourceFunction* function) {
    return function != &kernel &&
           std::ranges::any_of(text.mentions_of(function->name), [&](const Mention& use) {
             return std::ranges::none_of(own_, [&](const SourceFunction* caller) {
               return lies_in(use[0], span_of(caller->tokens));
             });
           });
  };
  for (auto shared = own_.end(); (shared = std::ranges::find_if(own_, is_shared)) != own_.end();)
    own_.erase(shared);
  if (!has_constant_blocks()) sites_.clear();
}

/// All sites must have one block, and the program must have used it.
bool LaunchKnobs::has_constant_blocks() const {
  return std::ranges::all_of(sites_, [&](const LaunchSite& site) {
    const std::array<Tokens, 3> axes = axes_of(text_, site.block);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const HostFormula side = formula_of(text_, axes[axis]);
      if (!side.is_known || std::ranges::any_of(shapes_, [&](const LaunchShape& shape) {
            return side.value() != shape.block[axis];
          }))
        return false;
    }
    return true;
  });
}

bool LaunchKnobs::kernel_mentions(std::string_view word) const {
  return std::ranges::any_of(
      reach_, [&](const SourceFunction* function) { return mentions(function->body, word); });
}

/// Returns whether the name is used only by the kernel, by the sizes of its launches, and by other
/// names that are.
bool LaunchKnobs::is_only_for_kernel(const NameDefinition& definition, int depth) const {
  constexpr int kDeepest = 8;
  const auto is_harmless = [&](const Mention& use) {
    if (use[0].data() == definition.name.data() ||
        (!definition.scope.empty() && !lies_in(use[0], definition.scope)))
      return true;
    const auto holds_it = [&](Tokens tokens) { return lies_in(use[0], span_of(tokens)); };
    if (std::ranges::any_of(own_, holds_it, &SourceFunction::tokens)) return true;
    for (const LaunchSite& site : sites_) {
      if (holds_it(site.grid) || holds_it(site.block) || holds_it(site.shared_bytes) ||
          std::ranges::any_of(site.template_arguments, holds_it))
        return true;
    }
    const auto user = std::ranges::find_if(text_.definitions(), holds_it, &NameDefinition::value);
    return user != text_.definitions().end() && text_.definition_of(user->name) == &*user &&
           depth < kDeepest && is_only_for_kernel(*user, depth + 1);
  };
  return std::ranges::all_of(text_.mentions_of(definition.name), is_harmless);
}

bool LaunchKnobs::is_only_for_kernel(std::string_view literal) const {
  return text_.may_edit(literal) &&
         std::ranges::all_of(text_.definitions(), [&](const NameDefinition& definition) {
           return !lies_in(literal, span_of(definition.value)) || is_only_for_kernel(definition);
         });
}

/// Returns whether any thread could be turned away by a comparison.
bool LaunchKnobs::has_guard() const {
  return std::ranges::any_of(statements_in(reach_[0]->body),
                             [](Tokens statement) {
                               return (mentions(statement, "if") || mentions(statement, "while")) &&
                                      (mentions(statement, "<") || mentions(statement, ">"));
                             }) ||
         has_stride_of("gridDim") || has_stride_of("blockDim");
}

/// Returns whether a loop steps by this word, or by a variable that follows from it.
bool LaunchKnobs::has_stride_of(std::string_view word) const {
  for (const SourceFunction* function : reach_) {
    for (const Tokens statement : statements_in(function->body)) {
      constexpr std::array<std::string_view, 2> kStep{"+", "="};
      const Tokens step(std::ranges::search(statement, kStep).end(), statement.end());
      if (std::ranges::any_of(step, [&](std::string_view name) {
            const NameDefinition* const variable = text_.definition_of(name);
            return name == word || (variable != nullptr && mentions(variable->value, word));
          }))
        return true;
    }
  }
  return false;
}

/// Such a kernel does the same work however its threads are divided into blocks.
bool LaunchKnobs::has_only_global_index() const {
  static const std::regex kGlobal(
      R"(blockIdx\.x\*blockDim\.x\+threadIdx\.x|blockDim\.x\*blockIdx\.x\+threadIdx\.x|)"
      R"(threadIdx\.x\+blockIdx\.x\*blockDim\.x|threadIdx\.x\+blockDim\.x\*blockIdx\.x|gridDim\.x\*blockDim\.x|blockDim\.x\*gridDim\.x)");
  static const std::regex kOfBlock(
      "threadIdx|blockIdx|blockDim|gridDim|__shared__|__sync|thread_block");
  static const std::regex kNoise(R"(\(size_t\)|\(u?int(32_t|64_t)?\)|[()])");
  constexpr std::size_t kLongest = 2000;
  for (const SourceFunction* function : reach_) {
    for (const Tokens statement : statements_in(function->body)) {
      const std::string text = fmt::format("{}", fmt::join(statement, ""));
      if (text.size() > kLongest ||
          std::regex_search(std::regex_replace(std::regex_replace(text, kNoise, ""), kGlobal, ""),
                            kOfBlock))
        return false;
    }
  }
  return kernel_mentions("blockIdx") && std::ranges::all_of(shapes_, [](const LaunchShape& shape) {
           return shape.threads() == shape.grid[0] * shape.block[0];
         });
}

/// Finds out how a site's sizes follow the number. Returns false where that cannot be told.
bool LaunchKnobs::follows(Number& number, const LaunchSite& site) const {
  // Many times any block, and its cube still fits an integer.
  constexpr std::int64_t kLarge = 15 << 16;
  LiteralTexts texts;
  for (const std::string_view literal : number.literals)
    texts[literal.data()] = integer_literal(literal) == number.value ? "number" : "(number - 1)";
  const auto is_in = [&](const std::vector<std::string_view>& literals) {
    return std::ranges::any_of(
        literals, [&](std::string_view literal) { return texts.contains(literal.data()); });
  };
  std::vector<Tokens> fixed = site.template_arguments;
  fixed.push_back(site.shared_bytes);
  for (const Tokens tokens : fixed) {
    const HostFormula formula = formula_of(text_, tokens, texts);
    if (is_in(formula.hidden_literals) ||
        (is_in(formula.literals) &&
         (!formula.is_known || !formula.value({{"number", number.value}}))))
      return false;
    if (tokens.data() != site.shared_bytes.data() && is_in(formula.literals) &&
        formula.text != "number")
      return false;
  }
  if (!is_in(formula_of(text_, site.shared_bytes).literals) &&
      std::ranges::any_of(shapes_, &LaunchShape::shared_bytes))
    number.may_grow = false;
  const std::array<Tokens, 3> grid = axes_of(text_, site.grid);
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const HostFormula side = formula_of(text_, grid[axis], texts);
    const auto at = [&](std::int64_t value, std::int64_t unknown) {
      return side.value({{"number", value}}, unknown);
    };
    if (is_in(side.hidden_literals) || !at(number.value, kLarge)) return false;
    const bool divides = is_in(side.literals);
    if (&site != sites_.data() && number.divides_grid[axis] != divides) return false;
    number.divides_grid[axis] = divides;
    if (!divides) continue;
    const std::optional<std::int64_t> halved = at(2 * number.value, kLarge);
    if (!halved || std::abs(2 * *halved - *at(number.value, kLarge)) > 2 + *halved / 64)
      return false;
    // Without rounding up, the program relies on sizes that the number divides.
    if (!side.is_known && (at(number.value, 2) < 1 || !has_guard())) number.may_grow = false;
  }
  return true;
}

bool LaunchKnobs::add_number(Number number, ProblemDefinition& problem) {
  if (number.value < 1 ||
      !std::ranges::all_of(number.literals,
                           [&](std::string_view literal) {
                             return !replaced_.contains(literal.data()) &&
                                    is_only_for_kernel(literal);
                           }) ||
      !std::ranges::all_of(sites_, [&](const LaunchSite& site) { return follows(number, site); }))
    return false;
  // A block whose grid stays as it is must go through all its work in strides.
  bool is_of_block = false;
  for (const Tokens side : axes_of(text_, sites_[0].block))
    is_of_block = is_of_block || has_literal(formula_of(text_, side).literals, number.literals[0]);
  if (is_of_block && std::ranges::count(number.divides_grid, true) == 0 &&
      !has_stride_of("blockDim") && !has_stride_of(number.name) &&
      sites_[0].template_arguments.empty())
    return false;
  const std::string values =
      values_around(number.value, 1, number.may_grow ? std::max(kMostThreads, number.value) : 0);
  if (values.empty()) return false;
  number.name = add_parameter(problem, number.name, values);
  for (const std::string_view literal : number.literals) {
    const std::string formula =
        number.name + (integer_literal(literal) == number.value ? "" : " - 1");
    replaced_[literal.data()] = formula == number.name ? formula : '(' + formula + ')';
    problem.edits.push_back(
        text_.edit(literal.substr(0, literal.find_first_of("uUlL")), '{' + formula + '}', "1"));
  }
  numbers_.push_back(std::move(number));
  return true;
}

bool LaunchKnobs::add_block_axis(std::size_t axis, ProblemDefinition& problem) {
  const bool is_flat = shapes_[0].block[1] * shapes_[0].block[2] == 1;
  Number number{.name = is_flat ? "BLOCK" : fmt::format("BLOCK_{}", "XYZ"[axis]),
                .value = shapes_[0].block[axis]};
  for (const LaunchSite& site : sites_) {
    const std::vector<std::string_view> side =
        formula_of(text_, axes_of(text_, site.block)[axis]).literals;
    if (side.size() != 1 || number.value == 1 || integer_literal(side[0]) != number.value)
      return false;
    std::vector<std::string_view> family =
        formula_of(text_, axes_of(text_, site.grid)[axis]).literals;
    if (has_literal(family, side[0])) family.clear();
    std::erase_if(family, [&](std::string_view literal) {
      return (integer_literal(literal) != number.value &&
              integer_literal(literal) != number.value - 1) ||
             !is_only_for_kernel(literal);
    });
    family.insert(family.begin(), side[0]);
    for (const std::string_view literal : family) {
      if (!has_literal(number.literals, literal)) number.literals.push_back(literal);
    }
  }
  for (const NameDefinition& definition : text_.definitions()) {
    if (!definition.is_dim3 && lies_in(number.literals[0], span_of(definition.value)))
      number.name = definition.name;
  }
  return add_number(std::move(number), problem);
}

/// Any other constant may be part of the meaning, and pass on the recorded data by chance.
void LaunchKnobs::add_constants(ProblemDefinition& problem) {
  static const std::regex kTunable(
      "block|tile|thread|unroll|work_?group|items|warps|chunk|^B[MNK]$|^T[MN]$|^WGS$",
      std::regex::icase);
  static const std::regex kLimit("max|min|warp_?size", std::regex::icase);
  constexpr std::size_t kMostNumbers = 5;
  for (const NameDefinition& definition : text_.definitions()) {
    const std::string name(definition.name);
    if (numbers_.size() == kMostNumbers || definition.is_dim3 ||
        !std::regex_search(name, kTunable) || std::regex_search(name, kLimit))
      continue;
    const bool is_used = std::ranges::any_of(text_.mentions_of(name), [&](const Mention& use) {
      const auto holds_it = [&](Tokens tokens) { return lies_in(use[0], span_of(tokens)); };
      return text_.definition_of(use[0]) == &definition &&
             (std::ranges::any_of(own_, holds_it, &SourceFunction::tokens) ||
              std::ranges::any_of(sites_[0].template_arguments, holds_it));
    });
    const Tokens value = definition.value.size() == 3 && definition.value[0] == "("
                             ? definition.value.subspan(1, 1)
                             : definition.value;
    if (is_used && value.size() == 1 && integer_literal(value[0]))
      add_number({.name = name, .value = *integer_literal(value[0]), .literals = {value[0]}},
                 problem);
  }
}

/// Where the block's size is shared with other code, only this kernel's launches get another.
void LaunchKnobs::add_block_at_sites(ProblemDefinition& problem) {
  const std::int64_t own = shapes_[0].block[0];
  // A larger block can add threads past the end, which the kernel must already turn away.
  const bool rounds_up = std::ranges::all_of(sites_, [&](const LaunchSite& site) {
    const HostFormula side = formula_of(text_, axes_of(text_, site.grid)[0]);
    return !side.is_known && side.text != "n" && side.value({}, 2) == 1 && side.value({}, 3) == 1;
  });
  const std::string values = values_around(
      own, 1, (rounds_up && has_guard()) || has_stride_of("gridDim") ? kMostThreads : 0);
  if (values.empty()) return;
  block_parameter_ = add_parameter(problem, "BLOCK", values);
  for (const LaunchSite& site : sites_) {
    const std::string when = fmt::format("{} != {}", block_parameter_, own);
    problem.edits.push_back(
        text_.edit(span_of(site.grid),
                   fmt::format("(dim3({0}).x * size_t(dim3({1}).x) + {{{2} - 1}}) / {{{2}}}",
                               span_of(site.grid), span_of(site.block), block_parameter_),
                   when));
    problem.edits.push_back(text_.edit(span_of(site.block), '{' + block_parameter_ + '}', when));
  }
}

/// A grid is offered only if it is small enough that the recorded calls prove the kernel to stride.
void LaunchKnobs::add_grid(ProblemDefinition& problem) {
  const std::int64_t blocks = std::ranges::max(shapes_, {}, &LaunchShape::threads).grid[0];
  const bool is_fixed = std::ranges::all_of(sites_, [&](const LaunchSite& site) {
    return formula_of(text_, axes_of(text_, site.grid)[0]).is_known;
  });
  const std::int64_t most = is_fixed ? INT32_MAX : blocks / 2;
  grid_parameter_ = add_parameter(problem, "GRID",
                                  fmt::format("[0] + [compute_units * times for times in [2, 4, 8, "
                                              "16, 32, 128] if compute_units * times <= {}]",
                                              most));
  for (const LaunchSite& site : sites_)
    problem.edits.insert(
        problem.edits.begin(),
        text_.edit(span_of(site.grid), '{' + grid_parameter_ + '}', grid_parameter_ + " != 0"));
}

void LaunchKnobs::add_to(ProblemDefinition& problem) {
  if (sites_.empty()) return;
  bool has_block = false;
  for (std::size_t axis = 0; axis < 3; ++axis)
    has_block = add_block_axis(axis, problem) || has_block;
  add_constants(problem);
  const bool may_rewrite =
      has_only_global_index() && std::ranges::all_of(sites_, [&](const LaunchSite& site) {
        return text_.may_edit(site.grid[0]) && !mentions(site.grid, "{") &&
               !mentions(site.block, "{") && axes_of(text_, site.grid)[1].empty();
      });
  if (may_rewrite && numbers_.empty()) add_block_at_sites(problem);
  if (may_rewrite && has_stride_of("gridDim")) add_grid(problem);
  const std::int64_t own = shapes_[0].block[0] * shapes_[0].block[1] * shapes_[0].block[2];
  if (has_block || !numbers_.empty() || !block_parameter_.empty())
    problem.constraints.emplace_back(fmt::format("{} <= {} <= {}", std::min<std::int64_t>(own, 32),
                                                 most_threads(), kMostThreads));
}

std::string LaunchKnobs::most_threads() const {
  if (!block_parameter_.empty()) return block_parameter_;
  if (sites_.empty()) return std::to_string(kMostThreads);
  std::set<std::string> products;
  for (const LaunchSite& site : sites_) {
    std::vector<std::string> sides;
    for (const Tokens side : axes_of(text_, site.block)) {
      if (!side.empty()) sides.push_back('(' + formula_text(side) + ')');
    }
    products.insert(fmt::format("{}", fmt::join(sides, " * ")));
  }
  return products.size() == 1 ? *products.begin()
                              : fmt::format("max({})", fmt::join(products, ", "));
}

void LaunchKnobs::adapt(const LaunchShape& shape, LaunchRule& launch) const {
  if (sites_.empty()) return;
  const LaunchSite& site = sites_[0];
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::int64_t work = shape.grid[axis];
    std::vector<std::string> divisors;
    for (const Number& number : numbers_) {
      if (!number.divides_grid[axis]) continue;
      work *= number.value;
      divisors.push_back(number.name);
    }
    std::string block = formula_text(axes_of(text_, site.block)[axis]);
    if (axis == 0 && !block_parameter_.empty()) {
      work *= shape.block[0];
      divisors.push_back(block = block_parameter_);
    }
    std::string grid = divisors.empty()
                           ? std::to_string(work)
                           : fmt::format("ceil_div({}, {})", work, fmt::join(divisors, " * "));
    if (const Tokens side = axes_of(text_, site.grid)[axis];
        block_parameter_.empty() && sites_.size() == 1 && formula_of(text_, side).is_known &&
        formula_of(text_, side).value() == shape.grid[axis])
      grid = formula_text(side);
    if (axis == 0 && !grid_parameter_.empty())
      grid = fmt::format("{0} if {0} else {1}", grid_parameter_, grid);
    launch.block[axis] = block;
    launch.grid[axis] = grid;
  }
  if (const HostFormula bytes = formula_of(text_, site.shared_bytes, replaced_);
      bytes.is_known && !site.shared_bytes.empty() &&
      formula_of(text_, site.shared_bytes).value() == shape.shared_bytes)
    launch.shared_bytes = bytes.text;
  const std::size_t open = launch.kernel.find('<');
  if (open == std::string::npos) return;
  const std::string recorded = launch.kernel.substr(open + 1, launch.kernel.rfind('>') - open - 1);
  const std::vector<std::string_view> words = tokens_of(recorded);
  std::vector<std::string> arguments;
  for (const Tokens argument : split_at_commas(words)) {
    const std::string own = arguments.size() < site.template_arguments.size()
                                ? formula_text(site.template_arguments[arguments.size()])
                                : "";
    arguments.emplace_back(
        std::ranges::count(numbers_, own, &Number::name) > 0 ? own : span_of(argument));
  }
  launch.kernel = fmt::format("{}<{}>", launch.kernel.substr(0, open), fmt::join(arguments, ", "));
}

}  // namespace hiptune::record
