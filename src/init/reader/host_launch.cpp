#include "init/reader/host_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "support/text.hpp"

namespace hiptune::reader {
namespace {

constexpr std::string_view kAxes = "xyz";
/// Variables may be defined by each other, through the calls of a recursive function.
constexpr int kMostSteps = 2000;

/// A part of an expression in Python's syntax.
struct Formula {
  enum class Binding { shift, sum, product, atom };

  std::string text;
  Binding binding = Binding::atom;

  std::string within(Binding outer) const { return binding < outer ? '(' + text + ')' : text; }
};
using MaybeTerm = std::optional<Formula>;

std::string operator_before(CXTranslationUnit unit, const Place& place) {
  const std::string_view before = trimmed(text_of(unit, place.file).substr(0, place.offset));
  for (const char* known : {"<<", ">>", "+", "-", "*", "/", "%"}) {
    if (before.ends_with(known) && !before.ends_with("*/")) return known;
  }
  return {};
}

/// Before version 17 libclang does not tell a binary operator, so it is read from the text before
/// the right operand. Inside a macro that text is in the macro's definition.
std::string operator_of(CXCursor right) {
  CXTranslationUnit unit = clang_Cursor_getTranslationUnit(right);
  const CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(right));
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit, clang_getRange(start, start), &tokens, &count);
  const std::string spelt =
      count == 0 ? "" : operator_before(unit, place_of(clang_getTokenLocation(unit, tokens[0])));
  clang_disposeTokens(unit, tokens, count);
  return spelt.empty() ? operator_before(unit, place_of(start)) : spelt;
}

std::string word_at(CXCursor expression) {
  const Place place = place_of(expression);
  const std::string_view rest =
      text_of(clang_Cursor_getTranslationUnit(expression), place.file).substr(place.offset);
  return {rest.begin(), std::ranges::find_if(rest, [](unsigned char c) {
            return std::isalnum(c) == 0 && c != '_';
          })};
}

/// Writes (a + b - 1) / b as ceil_div(a, b), which stays right when the block changes b.
Formula quotient(const Formula& left, const Formula& right) {
  std::vector<std::string> roundings{fmt::format(" + {} - 1", right.text),
                                     fmt::format(" + ({} - 1)", right.text)};
  if (right.text.size() < 10 && right.text.find_first_not_of("0123456789") == std::string::npos)
    roundings.push_back(fmt::format(" + {}", std::stoi(right.text) - 1));
  for (const std::string& rounding : roundings) {
    if (left.binding == Formula::Binding::sum && left.text.ends_with(rounding))
      return {fmt::format("ceil_div({}, {})",
                          left.text.substr(0, left.text.size() - rounding.size()), right.text)};
  }
  return {left.within(Formula::Binding::product) + " // " + right.within(Formula::Binding::atom),
          Formula::Binding::product};
}

class FormulaWriter {
 public:
  FormulaWriter(const Survey& survey, const std::vector<Setting>& settings)
      : survey_(survey), settings_(settings) {}

  /// From now on a variable that `expression` merely names is called `name`.
  void call_variable(CXCursor expression, const std::string& name) {
    const CXCursor variable = bare(expression);
    if (variable.kind == CXCursor_DeclRefExpr && !is_setting(spelling_of(variable)))
      names_.emplace(target_of(variable), name);
  }

  /// From now on the sides of this block are $x, $y and $z.
  void call_block(CXCursor block) {
    block_variable_ = variable_behind(block);
    const std::vector<CXCursor> sides = sides_of(block);
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
      const CXCursor variable = bare(sides[axis]);
      if (variable.kind == CXCursor_DeclRefExpr && !is_setting(spelling_of(variable)))
        block_axes_[target_of(variable)] += kAxes[axis];
    }
  }

  std::string text(CXCursor expression) {
    steps_ = 0;
    return term(expression).value_or(Formula()).text;
  }

  /// Returns all three sides of a dim3.
  std::vector<std::string> sides_text(CXCursor dim3) {
    steps_ = 0;
    const std::vector<CXCursor> sides = sides_of(dim3);
    std::vector<std::string> texts(kAxes.size(), sides.empty() ? "" : "1");
    for (axis_ = 0; axis_ < sides.size(); ++axis_) texts[axis_] = text(sides[axis_]);
    axis_ = 0;
    return texts;
  }

 private:
  bool is_setting(const std::string& name) const {
    return std::ranges::count(settings_, name, &Setting::name) > 0;
  }

  std::optional<CXCursor> definition_of(CXCursor variable) const {
    if (survey_.changed_variables.contains(variable)) return std::nullopt;
    if (variable.kind == CXCursor_VarDecl) return last_expression_in(variable);
    const auto passed = survey_.passed.find(variable);
    return passed == survey_.passed.end() ? std::nullopt : std::optional(passed->second);
  }

  /// Looks through the copies that passing a dim3 makes.
  static CXCursor without_copies(CXCursor expression) {
    expression = bare(expression);
    const std::vector<CXCursor> arguments = arguments_of(expression);
    const bool is_copy =
        clang_getCursorReferenced(expression).kind == CXCursor_Constructor && arguments.size() == 1;
    return is_copy ? without_copies(arguments[0]) : expression;
  }

  static std::optional<CXCursor> variable_behind(CXCursor dim3) {
    const CXCursor inner = without_copies(dim3);
    return inner.kind == CXCursor_DeclRefExpr ? std::optional(target_of(inner)) : std::nullopt;
  }

  /// Returns the sides that the source gives, or none where it cannot be followed.
  std::vector<CXCursor> sides_of(CXCursor dim3) {
    if (const std::optional<CXCursor> variable = variable_behind(dim3)) {
      const std::optional<CXCursor> definition = definition_of(*variable);
      return definition && ++steps_ < kMostSteps ? sides_of(*definition) : std::vector<CXCursor>();
    }
    const CXCursor made = without_copies(dim3);
    if (clang_getCursorReferenced(made).kind != CXCursor_Constructor) return {};
    std::vector<CXCursor> sides = arguments_of(made);
    sides.resize(std::min(sides.size(), kAxes.size()));
    return sides;
  }

  MaybeTerm term(CXCursor written) {
    if (++steps_ > kMostSteps) return std::nullopt;
    if (MaybeTerm found = symbolic(bare(written))) return found;
    const std::string constant = constant_text(written);
    if (constant.empty()) return std::nullopt;
    return Formula{constant,
                   constant.starts_with('-') ? Formula::Binding::sum : Formula::Binding::atom};
  }

  MaybeTerm symbolic(CXCursor expression) {
    switch (expression.kind) {
      case CXCursor_IntegerLiteral:
        if (is_setting(word_at(expression))) return Formula{word_at(expression)};
        return std::nullopt;
      case CXCursor_DeclRefExpr:
        return variable(target_of(expression));
      case CXCursor_MemberRefExpr:
        return side(expression);
      case CXCursor_BinaryOperator:
        return operation(children_of(expression));
      case CXCursor_CallExpr:
        return call(spelling_of(expression), arguments_of(expression));
      default:
        return std::nullopt;
    }
  }

  MaybeTerm variable(CXCursor declaration) {
    if (names_.contains(declaration)) return Formula{names_.at(declaration)};
    if (block_axes_.contains(declaration)) {
      // One variable is often both sides of a square block, which the draft tunes apart.
      const std::string& axes = block_axes_.at(declaration);
      return Formula{{'$', axes.find(kAxes[axis_]) == axes.npos ? axes[0] : kAxes[axis_]}};
    }
    if (is_setting(spelling_of(declaration)) &&
        !is_function(clang_getCursorSemanticParent(declaration)))
      return Formula{spelling_of(declaration)};
    const std::optional<CXCursor> definition = definition_of(declaration);
    return definition ? term(*definition) : std::nullopt;
  }

  MaybeTerm side(CXCursor member) {
    const std::string name = spelling_of(member);
    const std::optional<CXCursor> object = last_expression_in(member);
    const std::size_t axis = kAxes.find(name);
    if (!object || name.size() != 1 || axis == kAxes.npos) return std::nullopt;
    const std::optional<CXCursor> owner = variable_behind(*object);
    if (owner && block_variable_ && SameCursor()(*owner, *block_variable_))
      return Formula{'$' + name};
    const std::vector<CXCursor> sides = sides_of(*object);
    return axis < sides.size() ? term(sides[axis]) : std::nullopt;
  }

  MaybeTerm operation(const std::vector<CXCursor>& operands) {
    using enum Formula::Binding;
    if (operands.size() != 2) return std::nullopt;
    const std::string sign = operator_of(operands[1]);
    const MaybeTerm left = term(operands[0]);
    const MaybeTerm right = term(operands[1]);
    if (sign.empty() || !left || !right) return std::nullopt;
    if (sign == "/") return quotient(*left, *right);
    const Formula::Binding own = sign.size() == 2             ? shift
                                 : sign == "+" || sign == "-" ? sum
                                                              : product;
    return Formula{fmt::format("{} {} {}", left->within(own), sign,
                               right->within(own == product ? atom : product)),
                   own};
  }

  MaybeTerm call(const std::string& function, const std::vector<CXCursor>& arguments) {
    static const std::regex kCeilingDivision(".*(ceil.*div|div.*ceil|div_?(round_?)?up|cdiv).*",
                                             std::regex::icase);
    std::vector<CXCursor> operands = arguments;
    std::string name = std::regex_match(function, kCeilingDivision) ? "ceil_div" : function;
    if ((function == "ceil" || function == "ceilf") && arguments.size() == 1) {
      const CXCursor division = bare(arguments[0]);
      operands = children_of(division);
      if (division.kind == CXCursor_BinaryOperator && operator_of(operands.back()) == "/")
        name = "ceil_div";
    }
    if (operands.size() != 2 || (name != "ceil_div" && name != "min" && name != "max"))
      return std::nullopt;
    const MaybeTerm left = term(operands[0]);
    const MaybeTerm right = term(operands[1]);
    if (!left || !right) return std::nullopt;
    return Formula{fmt::format("{}({}, {})", name, left->text, right->text)};
  }

  const Survey& survey_;
  const std::vector<Setting>& settings_;
  CursorMap<std::string> names_;
  std::optional<CXCursor> block_variable_;
  /// The sides of the block that each variable gives, as in "xy".
  CursorMap<std::string> block_axes_;
  /// The side of the grid that is being translated.
  std::size_t axis_ = 0;
  int steps_ = 0;
};

bool is_null_pointer(CXCursor argument) {
  const CXCursorKind kind = bare(argument).kind;
  return kind == CXCursor_CXXNullPtrLiteralExpr || kind == CXCursor_GNUNullExpr ||
         kind == CXCursor_IntegerLiteral;
}

void read_value(CXCursor argument, FormulaWriter& translator, Slot& slot) {
  if (slot.kind == Slot::Kind::pointer && is_null_pointer(argument)) slot.kind = Slot::Kind::null;
  if (slot.kind != Slot::Kind::numbers || slot.count != 1) return;
  std::string value = constant_text(argument);
  if (value.empty()) value = translator.text(argument);
  // C++ and Python divide floats differently, so a float is taken only where it needs no division.
  if (slot.element.find("float") != std::string::npos && value.find("//") != std::string::npos)
    return;
  if (!value.empty()) slot.value = value;
}

}  // namespace

void read_launch(const KernelUse& launch, const Survey& survey, KernelFacts& facts) {
  if (launch.configuration.size() < 2) return;
  FormulaWriter translator(survey, facts.settings);
  const std::size_t count = std::min(launch.arguments.size(), facts.parameters.size());
  for (std::size_t i = 0; i < count; ++i) {
    if (!facts.parameters[i].is_struct)
      read_value(launch.arguments[i], translator, facts.parameters[i].whole);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (!facts.parameters[i].is_struct && facts.parameters[i].whole.kind == Slot::Kind::numbers)
      translator.call_variable(launch.arguments[i], fmt::format("${}", i));
  }
  facts.launch.place = launch.place.text();
  facts.launch.block = translator.sides_text(launch.configuration[1]);
  translator.call_block(launch.configuration[1]);
  facts.launch.grid = translator.sides_text(launch.configuration[0]);
  if (launch.configuration.size() > 2)
    facts.launch.shared_bytes = translator.text(launch.configuration[2]);
}

}  // namespace hiptune::reader
