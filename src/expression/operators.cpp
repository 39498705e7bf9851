#include "expression/operators.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune::expression {
namespace {

using Integer = std::int64_t;
using List = Value::List;
// Wide enough for any sum or product of two Integers.
using Wide = __int128_t;

[[noreturn]] void fail(const char* cause) { throw InputError(cause); }

Integer narrow(Wide value) {
  if (value != static_cast<Integer>(value)) fail("an integer outgrew 64 bits");
  return static_cast<Integer>(value);
}

Integer to_integer(double value) {
  if (!(std::abs(value) < 0x1p63)) fail("an integer outgrew 64 bits");
  return static_cast<Integer>(value);
}

void require_length(Wide length) {
  if (length > static_cast<Wide>(kMaxListLength)) {
    throw InputError(fmt::format("a list grew past the limit of {} items", kMaxListLength));
  }
}

Integer floor_divide(Integer a, Integer b) {
  if (b == 0) fail("division by zero");
  if (b == -1) return narrow(-Wide{a});
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Integer power(Integer base, Integer exponent) {
  if (base >= -1 && base <= 1) return exponent == 0 ? 1 : exponent % 2 == 0 ? base * base : base;
  Integer result = 1;
  for (; exponent > 0; --exponent) result = narrow(Wide{result} * base);
  return result;
}

double modulo(double a, double b) {
  if (b == 0) fail("division by zero");
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

bool is_ordering(Operator op) { return op >= Operator::less && op <= Operator::greater_equal; }

template <class Number>
bool in_order(Operator op, Number a, Number b) {
  return op == Operator::less         ? a < b
         : op == Operator::less_equal ? a <= b
         : op == Operator::greater    ? a > b
                                      : a >= b;
}

Value on_floats(Operator op, double a, double b) {
  if (is_ordering(op)) return in_order(op, a, b);
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
      if (b == 0) fail("division by zero");
      return a / b;
    case Operator::floor_divide:
      return std::round((a - modulo(a, b)) / b);
    case Operator::modulo:
      return modulo(a, b);
    case Operator::power:
      if (!std::isfinite(std::pow(a, b))) fail("the power is not a finite real number");
      return std::pow(a, b);
    default:
      fail("shifts and bit operations need integers");
  }
}

Value on_integers(Operator op, Integer a, Integer b) {
  if (is_ordering(op)) return in_order(op, a, b);
  if ((op == Operator::shift_left || op == Operator::shift_right) && b < 0) fail("negative shift");
  switch (op) {
    case Operator::add:
      return narrow(Wide{a} + b);
    case Operator::subtract:
      return narrow(Wide{a} - b);
    case Operator::multiply:
      return narrow(Wide{a} * b);
    case Operator::floor_divide:
      return floor_divide(a, b);
    case Operator::modulo:
      return narrow(a - Wide{floor_divide(a, b)} * b);
    case Operator::shift_left:
      return a == 0 ? 0 : narrow(a * (Wide{1} << std::min<Integer>(b, 64)));
    case Operator::shift_right:
      return a >> std::min<Integer>(b, 63);
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    case Operator::bit_xor:
      return a ^ b;
    case Operator::power:
      if (b >= 0) return power(a, b);
      [[fallthrough]];
    default:
      return on_floats(op, static_cast<double>(a), static_cast<double>(b));
  }
}

Value concatenate(const List& first, const List& second, Integer repeats = 1) {
  require_length(Wide{repeats} * static_cast<Wide>(first.size() + second.size()));
  List joined;
  for (Integer i = 0; i < repeats && !(first.empty() && second.empty()); ++i) {
    joined.insert(joined.end(), first.begin(), first.end());
    joined.insert(joined.end(), second.begin(), second.end());
  }
  return joined;
}

bool contains(const Value& whole, const Value& part) {
  if (whole.is_text()) return whole.text().find(part.text()) != std::string::npos;
  return std::find(whole.list().begin(), whole.list().end(), part) != whole.list().end();
}

Value item(const List& list, Integer index) {
  const auto size = static_cast<Integer>(list.size());
  if (index < -size || index >= size)
    throw InputError(fmt::format("index {} is outside the list", index));
  return list[index < 0 ? index + size : index];
}

Value range(const List& bounds) {
  const Wide first = bounds.size() > 1 ? bounds[0].integer() : 0;
  const Wide end = bounds[bounds.size() > 1 ? 1 : 0].integer();
  const Wide step = bounds.size() > 2 ? bounds[2].integer() : 1;
  if (step == 0) fail("the step of a range is zero");
  require_length((end - first + step + (step > 0 ? -1 : 1)) / step);
  List items;
  for (Wide i = first; step > 0 ? i < end : i > end; i += step) items.emplace_back(narrow(i));
  return items;
}

template <Operator kBeats>
Value extreme(const List& arguments) {
  const List& items = arguments.size() == 1 ? arguments[0].list() : arguments;
  if (items.empty()) fail("an empty list has no minimum or maximum");
  Value best = items[0];
  for (const Value& other : items) best = apply(kBeats, other, best).truth() ? other : best;
  return best;
}

const std::array<Function, 11> kFunctions{{
    {"abs", 1, 1,
     [](const List& x) {
       return apply(x[0].number() < 0 ? Operator::subtract : Operator::add, 0, x[0]);
     }},
    {"ceil_div", 2, 2,
     [](const List& x) -> Value {
       return narrow(-Wide{floor_divide(narrow(-Wide{x[0].integer()}), x[1].integer())});
     }},
    {"float", 1, 1, [](const List& x) -> Value { return x[0].number(); }},
    {"int", 1, 1,
     [](const List& x) -> Value {
       return x[0].is_integer() ? x[0].integer() : to_integer(x[0].number());
     }},
    {"len", 1, 1,
     [](const List& x) -> Value {
       return x[0].is_text() ? x[0].text().size() : x[0].list().size();
     }},
    {"list", 1, 1, [](const List& x) -> Value { return x[0].list(); }},
    {"max", 1, kMaxListLength, extreme<Operator::greater>},
    {"min", 1, kMaxListLength, extreme<Operator::less>},
    {"next_power_of_2", 1, 1,
     [](const List& x) -> Value {
       const auto number = static_cast<std::uint64_t>(std::max<std::int64_t>(x[0].integer(), 1));
       return narrow(Wide{std::bit_ceil(number)});
     }},
    {"range", 1, 3, range},
    {"sum", 1, 1,
     [](const List& x) {
       return std::accumulate(
           x[0].list().begin(), x[0].list().end(), Value(0),
           [](const Value& a, const Value& b) { return apply(Operator::add, a, b); });
     }},
}};

}  // namespace

Value apply(Operator op, const Value& a, const Value& b) {
  switch (op) {
    case Operator::equal:
      return a == b;
    case Operator::not_equal:
      return !(a == b);
    case Operator::in:
      return contains(b, a);
    case Operator::not_in:
      return !contains(b, a);
    case Operator::subscript:
      return item(a.list(), b.integer());
    default:
      break;
  }
  if (a.is_integer() && b.is_integer()) return on_integers(op, a.integer(), b.integer());
  if (op == Operator::add && a.is_list()) return concatenate(a.list(), b.list());
  if (op == Operator::multiply && a.is_list()) return concatenate(a.list(), {}, b.integer());
  if (op == Operator::multiply && b.is_list()) return concatenate(b.list(), {}, a.integer());
  return on_floats(op, a.number(), b.number());
}

const Function& find_function(std::string_view name) {
  std::vector<std::string> known;
  for (const Function& function : kFunctions) {
    if (function.name == name) return function;
    known.emplace_back(function.name);
  }
  throw InputError(unknown_name("function", name, known));
}

}  // namespace hiptune::expression
