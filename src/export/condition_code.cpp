#include "export/condition_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "expression/syntax.hpp"
#include "support/messages.hpp"

namespace hiptune {
namespace {

using expression::Node;
using expression::Operator;

/// A value that is known, or else a number's code, or else a list whose items may be absent.
struct Term {
  std::optional<Value> known;
  std::string code;
  std::vector<Term> items;
  /// For an item: when it is there.
  std::string guard = "true";
  /// For a range whose length is not known, the code of its start, stop and step. It has no items.
  std::vector<std::string> bounds;

  bool is_list() const { return known ? known->is_list() : code.empty(); }
};

[[noreturn]] void refuse() {
  throw Error("it depends on a size in a way that the header cannot follow");
}

Term computed(std::string code) {
  constexpr std::size_t kLongest = 1 << 16;
  if (code.size() > kLongest) refuse();
  return {std::nullopt, std::move(code)};
}

std::string number_code(const Term& term) {
  if (term.known && term.known->is_number() && std::isfinite(term.known->number()))
    return '(' + Value(term.known->number()).literal() + ')';
  if (term.known || term.is_list()) refuse();
  return term.code;
}

std::string truth_code(const Term& term) {
  return term.known ? fmt::format("{}", term.known->truth()) : '(' + number_code(term) + " != 0)";
}

/// Python's `and` or `or`, where only the truth matters.
std::string joined(const std::string& a, const std::string& b, bool is_or) {
  const std::string decisive = fmt::format("{}", is_or);
  const std::string neutral = fmt::format("{}", !is_or);
  if (a == decisive || b == neutral) return a;
  return a == neutral ? b : fmt::format("({} {} {})", a, is_or ? "||" : "&&", b);
}

Term from_truth(const std::string& code) {
  return code == "true" || code == "false" ? Term{code == "true"}
                                           : computed("double(" + code + ')');
}

std::vector<Term> items_of(const Term& list) {
  if (!list.is_list() || !list.bounds.empty()) refuse();
  if (!list.known) return list.items;
  std::vector<Term> items;
  for (const Value& item : list.known->list()) items.push_back({item});
  return items;
}

Term list_of(std::vector<Term> items) {
  Value::List values;
  for (const Term& item : items) {
    if (!item.known || item.guard != "true") return {std::nullopt, {}, std::move(items)};
    values.push_back(*item.known);
  }
  return {values};
}

Term combined(Operator op, const Term& a, const Term& b) {
  constexpr std::array<std::string_view, 18> kForms{"({} + {})",
                                                    "({} - {})",
                                                    "({} * {})",
                                                    "s.divide({}, {})",
                                                    "std::floor(s.divide({}, {}))",
                                                    "s.modulo({}, {})",
                                                    "std::pow({}, {})",
                                                    "({} * std::exp2({}))",
                                                    "std::floor({} / std::exp2({}))",
                                                    "double(whole({}) & whole({}))",
                                                    "double(whole({}) | whole({}))",
                                                    "double(whole({}) ^ whole({}))",
                                                    "double({} == {})",
                                                    "double({} != {})",
                                                    "double({} < {})",
                                                    "double({} <= {})",
                                                    "double({} > {})",
                                                    "double({} >= {})"};
  if (a.known && b.known) return {apply(op, *a.known, *b.known)};
  if (op == Operator::not_in)
    return combined(Operator::equal, combined(Operator::in, a, b), {false});
  if (op == Operator::in && !b.bounds.empty())
    return from_truth(fmt::format("s.in_range({}, {})", number_code(a), fmt::join(b.bounds, ", ")));
  if (op == Operator::in) {
    std::string any = "false";
    for (const Term& item : items_of(b))
      any = joined(any, joined(truth_code(combined(Operator::equal, a, item)), item.guard, false),
                   true);
    return from_truth(any);
  }
  if (a.is_list() && (op == Operator::add || op == Operator::multiply)) {
    std::vector<Term> items = items_of(a);
    if (op == Operator::add) std::ranges::copy(items_of(b), std::back_inserter(items));
    for (Term& item : items) {
      if (op == Operator::multiply)
        item.guard = joined(item.guard, '(' + number_code(b) + " > 0)", false);
    }
    return list_of(std::move(items));
  }
  if (op == Operator::subscript) refuse();
  return computed(fmt::format(fmt::runtime(kForms.at(static_cast<std::size_t>(op))), number_code(a),
                              number_code(b)));
}

Term range_of(std::vector<Term> arguments) {
  if (arguments.size() == 1) arguments.insert(arguments.begin(), Term{0});
  if (arguments.size() == 2) arguments.push_back(Term{1});
  Term range;
  std::ranges::transform(arguments, std::back_inserter(range.bounds), number_code);
  return range;
}

Term called(const expression::Function& function, std::vector<Term> arguments) {
  if (const Term all = list_of(arguments); all.known) return {function.call(all.known->list())};
  const std::string_view name = function.name;
  if (name == "list" || name == "float") return arguments[0];
  if (name == "abs" || name == "int")
    return computed(
        fmt::format("std::{}({})", name == "abs" ? "fabs" : "trunc", number_code(arguments[0])));
  if (name == "ceil_div")
    return computed("std::ceil(" + combined(Operator::divide, arguments[0], arguments[1]).code +
                    ')');
  if (name == "next_power_of_2")
    return computed(fmt::format("std::exp2(std::ceil(std::log2(std::max<double>({}, 1))))",
                                number_code(arguments[0])));
  if (name == "range") return range_of(std::move(arguments));
  if (arguments.size() == 1) arguments = items_of(arguments[0]);
  if (name == "len" || std::ranges::count(arguments, "true", &Term::guard) < std::ssize(arguments))
    refuse();
  Term result = arguments[0];
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    result = name == "sum" ? combined(Operator::add, result, arguments[i])
                           : computed(fmt::format("std::{}<double>({}, {})", name,
                                                  number_code(result), number_code(arguments[i])));
  }
  return result;
}

class Translator {
 public:
  explicit Translator(std::vector<Term> names) : names_(std::move(names)) {}

  Term operator()(const Node& node) {
    constexpr int kMostSteps = 1'000'000;
    if (++steps_ > kMostSteps) refuse();
    try {
      return translate(node);
    } catch (const InputError&) {
      // Such as a division by zero, which counts only if it is reached.
      return computed("s.fail()");
    }
  }

 private:
  Term translate(const Node& node) {
    using Kind = Node::Kind;
    const std::vector<Node>& parts = node.children;
    switch (node.kind) {
      case Kind::constant:
        return {node.constant};
      case Kind::name:
        return names_[node.slot];
      case Kind::loop_name:
        return loop_items_[node.slot];
      case Kind::binary:
        return combined(node.operators[0], (*this)(parts[0]), (*this)(parts[1]));
      case Kind::comparison:
        return compare(node);
      case Kind::logical_not:
        return combined(Operator::equal, from_truth(truth_code((*this)(parts[0]))), {false});
      case Kind::logical_and:
      case Kind::logical_or:
        return first_that_is(node.kind == Kind::logical_or, parts);
      case Kind::conditional:
        return choose(parts);
      case Kind::call:
        return called(*node.function, each(parts));
      case Kind::comprehension:
        return comprehend(parts);
      default:
        return list_of(each(parts));
    }
  }

  std::vector<Term> each(const std::vector<Node>& nodes) {
    std::vector<Term> terms;
    terms.reserve(nodes.size());
    for (const Node& node : nodes) terms.push_back((*this)(node));
    return terms;
  }

  Term compare(const Node& node) {
    const std::vector<Term> sides = each(node.children);
    std::string all = "true";
    for (std::size_t i = 0; i < node.operators.size() && all != "false"; ++i)
      all = joined(all, truth_code(combined(node.operators[i], sides[i], sides[i + 1])), false);
    return from_truth(all);
  }

  Term first_that_is(bool wanted, std::span<const Node> operands) {
    Term first = (*this)(operands[0]);
    if (operands.size() == 1 || (first.known && first.known->truth() == wanted)) return first;
    Term rest = first_that_is(wanted, operands.subspan(1));
    if (first.known) return rest;
    return computed(
        wanted ? fmt::format("({0} != 0 ? {0} : {1})", number_code(first), number_code(rest))
               : fmt::format("({} != 0 ? {} : 0)", number_code(first), number_code(rest)));
  }

  Term choose(const std::vector<Node>& parts) {
    const Term condition = (*this)(parts[1]);
    if (condition.known) return (*this)(parts[condition.known->truth() ? 0 : 2]);
    return computed(fmt::format("({} ? {} : {})", truth_code(condition),
                                number_code((*this)(parts[0])), number_code((*this)(parts[2]))));
  }

  Term comprehend(const std::vector<Node>& parts) {
    std::vector<Term> items;
    for (Term& source : items_of((*this)(parts[1]))) {
      std::string guard = std::exchange(source.guard, "true");
      loop_items_.push_back(source);
      if (parts.size() > 2) guard = joined(guard, truth_code((*this)(parts[2])), false);
      if (guard != "false") items.emplace_back((*this)(parts[0])).guard = guard;
      loop_items_.pop_back();
    }
    return list_of(std::move(items));
  }

  std::vector<Term> names_;
  std::vector<Term> loop_items_;
  int steps_ = 0;
};

Term translated(const Expression& condition, const Scope& known,
                const std::vector<std::string>& sizes) {
  std::vector<Term> names;
  for (const std::string& name : condition.names()) {
    const auto size = std::ranges::find(sizes, name);
    names.push_back(size == sizes.end() ? Term{known.at(name)}
                                        : computed(fmt::format("s.at[{}]", size - sizes.begin())));
  }
  return Translator(std::move(names))(condition.tree().root);
}

}  // namespace

std::string condition_code(const Expression& condition, const Scope& known,
                           const std::vector<std::string>& sizes) {
  return truth_code(translated(condition, known, sizes));
}

std::string formula_code(const Expression& formula, const Scope& known,
                         const std::vector<std::string>& sizes) {
  return number_code(translated(formula, known, sizes));
}

}  // namespace hiptune
