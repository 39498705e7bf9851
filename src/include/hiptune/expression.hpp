// The formulas of a problem, such as "ceil_div(n, BLOCK)".
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "hiptune/error.hpp"
#include "hiptune/value.hpp"

namespace hiptune::expression {
struct Tree;
}

namespace HIPTUNE_EXPORT hiptune {

/// An expression cannot be parsed or evaluated. The message has its place, its text and the values
/// that it read.
class ExpressionError : public InputError {
 public:
  ExpressionError(std::string_view message, std::vector<std::string> names)
      : InputError(message),
        names_(std::make_shared<const std::vector<std::string>>(std::move(names))) {}

  /// Returns the names that the expression reads, which tell what its failure depends on.
  const std::vector<std::string>& names() const { return *names_; }

 private:
  std::shared_ptr<const std::vector<std::string>> names_;
};

/// A subset of Python's expressions, with Python's meaning. It is parsed, and never executed.
class Expression {
 public:
  /// Parses the text. Messages start with `where`, as in "scale.json: constraints[0]".
  Expression(std::string text = "0", std::string where = {});
  Expression(const char* text) : Expression(std::string(text)) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> Expression(Number number) : Expression(constant(number)) {}

  /// Makes an expression that always has this value, even where the value is text.
  static Expression constant(Value value, std::string where = {});
  /// Parses text and takes any other value as a constant, as a problem file does.
  static Expression from(const Value& value, std::string where = {});
  /// Undoes from().
  Value as_value() const;

  const std::string& text() const { return text_; }
  const std::string& where() const { return where_; }
  /// Returns a copy that has this place, unless it has one already.
  Expression placed(const std::string& where) const;
  /// Returns the names that it reads, each once.
  const std::vector<std::string>& names() const;
  const expression::Tree& tree() const { return *tree_; }

  Value evaluate(const Scope& scope) const;
  /// Takes one value for each of names(), which is faster than a scope.
  Value evaluate(std::span<const Value* const> values) const;
  /// Takes a float too where it is whole, as `n / 64` often is.
  std::int64_t integer(const Scope& scope, std::int64_t least) const;
  double number(const Scope& scope) const;

  /// Throws an ExpressionError about this expression.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  Expression(std::string text, std::string where, std::shared_ptr<const expression::Tree> tree);

  std::string text_;
  std::string where_;
  std::shared_ptr<const expression::Tree> tree_;
};

}  // namespace hiptune
