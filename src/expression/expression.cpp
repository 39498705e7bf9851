#include "hiptune/expression.hpp"

#include <cmath>

#include "expression/syntax.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

using expression::Node;
using Kind = Node::Kind;

constexpr std::size_t kMaxSteps = 2'000'000;

class Evaluator {
 public:
  explicit Evaluator(std::span<const Value* const> values) : values_(values) {}

  Value operator()(const Node& node) {
    // Leaves are most nodes, and stay out of the larger function.
    if (node.kind == Kind::name) return *values_[node.slot];
    if (node.kind == Kind::constant) return node.constant;
    Value result = branch(node);
    charge(result);
    return result;
  }

 private:
  /// A list costs all that it holds, which also bounds the work of comparing or printing it.
  void charge(const Value& value) {
    if (++steps_ > kMaxSteps) throw InputError(fmt::format("takes more than {} steps", kMaxSteps));
    if (!value.is_list()) return;
    for (const Value& item : value.list()) charge(item);
  }

  Value branch(const Node& node) {
    const std::vector<Node>& children = node.children;
    switch (node.kind) {
      case Kind::binary: {
        if (std::int64_t whole = 0; sums_and_products(node, whole)) return whole;
        const Value left = (*this)(children[0]);
        return apply(node.operators[0], left, (*this)(children[1]));
      }
      case Kind::comparison:
        return compare(node);
      case Kind::loop_name:
        return loop_values_[node.slot];
      case Kind::logical_not:
        return !(*this)(children[0]).truth();
      case Kind::logical_and:
        return first_that_is(false, children);
      case Kind::logical_or:
        return first_that_is(true, children);
      case Kind::conditional:
        return (*this)(children[(*this)(children[1]).truth() ? 0 : 2]);
      case Kind::call:
        return node.function->call(each(children));
      case Kind::comprehension:
        return comprehend(children);
      default:
        return each(children);
    }
  }

  /// Most of a constraint is integer sums and products, which need no Values in between.
  /// Returns false for anything else, and for an overflow.
  bool sums_and_products(const Node& node, std::int64_t& result) {
    using expression::Operator;
    if (node.kind == Kind::name || node.kind == Kind::constant) {
      const Value& leaf = node.kind == Kind::name ? *values_[node.slot] : node.constant;
      if (leaf.is_integer()) result = leaf.integer();
      return leaf.is_integer();
    }
    if (node.kind != Kind::binary) return false;
    const Operator op = node.operators[0];
    std::int64_t right = 0;
    if ((op != Operator::add && op != Operator::multiply) ||
        !sums_and_products(node.children[1], right) ||
        !sums_and_products(node.children[0], result)) {
      return false;
    }
    ++steps_;
    return op == Operator::add ? !__builtin_add_overflow(result, right, &result)
                               : !__builtin_mul_overflow(result, right, &result);
  }

  Value::List each(const std::vector<Node>& nodes) {
    Value::List items;
    items.reserve(nodes.size());
    for (const Node& node : nodes) items.push_back((*this)(node));
    return items;
  }

  bool compare(const Node& node) {
    Value left = (*this)(node.children[0]);
    for (std::size_t i = 0; i < node.operators.size(); ++i) {
      Value right = (*this)(node.children[i + 1]);
      if (!apply(node.operators[i], left, right).truth()) return false;
      left = std::move(right);
    }
    return true;
  }

  Value first_that_is(bool wanted, const std::vector<Node>& operands) {
    Value value;
    for (const Node& operand : operands) {
      value = (*this)(operand);
      if (value.truth() == wanted) break;
    }
    return value;
  }

  Value::List comprehend(const std::vector<Node>& parts) {
    const Value source = (*this)(parts[1]);
    Value::List items;
    for (const Value& item : source.list()) {
      charge(item);
      loop_values_.push_back(item);
      if (parts.size() < 3 || (*this)(parts[2]).truth()) items.push_back((*this)(parts[0]));
      loop_values_.pop_back();
    }
    return items;
  }

  std::span<const Value* const> values_;
  std::vector<Value> loop_values_;
  std::size_t steps_ = 0;
};

}  // namespace

Expression::Expression(std::string text, std::string where,
                       std::shared_ptr<const expression::Tree> tree)
    : text_(std::move(text)), where_(std::move(where)), tree_(std::move(tree)) {}

Expression::Expression(std::string text, std::string where)
    : Expression(std::move(text), std::move(where), nullptr) {
  try {
    tree_ = std::make_shared<const expression::Tree>(expression::parse(text_));
  } catch (const InputError& error) {
    fail(error.what());
  }
}

Expression Expression::constant(Value value, std::string where) {
  auto tree = std::make_shared<expression::Tree>();
  tree->root.constant = std::move(value);
  return {tree->root.constant.literal(), std::move(where), tree};
}

Expression Expression::from(const Value& value, std::string where) {
  return value.is_text() ? Expression(value.text(), std::move(where))
                         : constant(value, std::move(where));
}

Value Expression::as_value() const {
  const Node& root = tree_->root;
  return root.kind == Kind::constant && !root.constant.is_text() ? root.constant : Value(text_);
}

Expression Expression::placed(const std::string& where) const {
  return {text_, where_.empty() ? where : where_, tree_};
}

const std::vector<std::string>& Expression::names() const { return tree_->names; }

void Expression::fail(std::string_view cause) const {
  constexpr std::size_t kShown = 120;
  throw ExpressionError(
      fmt::format("{}: in \"{}{}\": {}", where_.empty() ? "expression" : where_,
                  one_line(text_.substr(0, kShown)), text_.size() > kShown ? "..." : "", cause),
      tree_ ? names() : std::vector<std::string>{});
}

Value Expression::evaluate(const Scope& scope) const {
  std::vector<const Value*> values;
  for (const std::string& name : names()) {
    const auto found = scope.find(name);
    if (found == scope.end()) {
      std::vector<std::string> known;
      for (const auto& entry : scope) known.push_back(entry.first);
      fail(unknown_name("name", name, known));
    }
    values.push_back(&found->second);
  }
  return evaluate(values);
}

Value Expression::evaluate(std::span<const Value* const> values) const {
  try {
    return Evaluator(values)(tree_->root);
  } catch (const InputError& error) {
    Assignment seen;
    for (std::size_t i = 0; i < values.size(); ++i) seen.emplace_back(names()[i], *values[i]);
    fail(seen.empty() ? error.what() : fmt::format("{} with {}", error.what(), describe(seen)));
  }
}

double Expression::number(const Scope& scope) const {
  const Value value = evaluate(scope);
  if (!value.is_number() || !std::isfinite(value.number())) {
    fail(fmt::format("expected a number, got {:.60}", value.literal()));
  }
  return value.number();
}

std::int64_t Expression::integer(const Scope& scope, std::int64_t least) const {
  Value value = evaluate(scope);
  if (value.is_number() && !value.is_integer() && std::abs(value.number()) < 0x1p63 &&
      value.number() == std::floor(value.number())) {
    value = static_cast<std::int64_t>(value.number());
  }
  if (!value.is_integer())
    fail(fmt::format("expected a whole number, got {:.60}", value.literal()));
  if (value.integer() < least) fail(fmt::format("{} is less than {}", value.integer(), least));
  return value.integer();
}

}  // namespace hiptune
