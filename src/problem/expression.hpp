#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hiptune/value.hpp"

namespace hiptune {

namespace expression {
struct Tree;
}

/// A subset of Python's expressions, with Python's meaning. Parsed, never executed.
/// Every failure is an InputError that names the place, the text and the values at hand.
class Expression {
 public:
  explicit Expression(std::string text = "0", std::string where = "expression");
  static Expression constant(Value value, std::string where = "value");

  const std::string& text() const { return text_; }
  const std::string& where() const { return where_; }
  /// The names that it reads, each once.
  const std::vector<std::string>& names() const;

  const expression::Tree& tree() const { return *tree_; }

  Value evaluate(const Scope& scope) const;
  /// The fast way: one value for each of names().
  Value evaluate(std::span<const Value* const> values) const;

  /// Takes a float too where it is whole, as `n / 64` often is.
  std::int64_t integer(const Scope& scope, std::int64_t least) const;
  double number(const Scope& scope) const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  Expression(std::string text, std::string where, std::shared_ptr<const expression::Tree> tree);

  std::string text_;
  std::string where_;
  std::shared_ptr<const expression::Tree> tree_;
};

}  // namespace hiptune
