#include "expression/syntax.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include "support/messages.hpp"

namespace hiptune::expression {
namespace {

using Kind = Node::Kind;

constexpr std::size_t kMaxNesting = 200;

struct Spelling {
  std::string_view token;
  Operator op;
  int precedence;
};

// Where one token starts another, the longer comes first.
constexpr int kComparison = 0;
constexpr std::array<Spelling, 19> kInfix{{{"<<", Operator::shift_left, 4},
                                           {">>", Operator::shift_right, 4},
                                           {"==", Operator::equal, kComparison},
                                           {"!=", Operator::not_equal, kComparison},
                                           {"<=", Operator::less_equal, kComparison},
                                           {">=", Operator::greater_equal, kComparison},
                                           {"<", Operator::less, kComparison},
                                           {">", Operator::greater, kComparison},
                                           {"in", Operator::in, kComparison},
                                           {"not", Operator::not_in, kComparison},
                                           {"|", Operator::bit_or, 1},
                                           {"^", Operator::bit_xor, 2},
                                           {"&", Operator::bit_and, 3},
                                           {"+", Operator::add, 5},
                                           {"-", Operator::subtract, 5},
                                           {"*", Operator::multiply, 6},
                                           {"//", Operator::floor_divide, 6},
                                           {"/", Operator::divide, 6},
                                           {"%", Operator::modulo, 6}}};

bool is_word_character(char c) {
  return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

Node constant(Value value) {
  Node node;
  node.constant = std::move(value);
  return node;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Node whole() {
    Node root = expression();
    if (!rest().empty()) fail("unexpected text");
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) {
    if (rest().starts_with('&') || rest().starts_with('|') || rest().starts_with('!')) {
      cause = "write 'and', 'or' and 'not', as in Python";
    }
    throw InputError(fmt::format("{} at column {}", cause, position_ + 1));
  }

  std::string_view rest() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    return text_.substr(position_);
  }

  std::string_view word() { return rest().substr(0, length_of_word(rest())); }

  bool at(std::string_view token) {
    return is_word_character(token[0]) ? word() == token : rest().starts_with(token);
  }

  bool accept(std::string_view token) {
    const bool found = at(token);
    if (found) position_ += token.size();
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected '{}'", token));
  }

  const Spelling* infix() {
    const auto* found =
        std::find_if(kInfix.begin(), kInfix.end(), [&](auto& infix) { return at(infix.token); });
    return found != kInfix.end() ? found : nullptr;
  }

  void adopt(Node& parent, Node child) {
    parent.height = std::max(parent.height, child.height + 1);
    if (parent.height > kMaxNesting) fail("nested too deeply");
    parent.children.push_back(std::move(child));
  }

  template <class... Children>
  Node make(Kind kind, Children... children) {
    Node node;
    node.kind = kind;
    (adopt(node, std::move(children)), ...);
    return node;
  }

  Node make_binary(Operator op, Node left, Node right) {
    Node node = make(Kind::binary, std::move(left), std::move(right));
    node.operators = {op};
    return node;
  }

  /// Every recursion passes through here, which bounds the stack.
  Node nested(Node (Parser::*rule)()) {
    if (++depth_ > kMaxNesting) fail("nested too deeply");
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node expression() {
    Node value = nested(&Parser::disjunction);
    if (!accept("if")) return value;
    Node condition = disjunction();
    expect("else");
    return make(Kind::conditional, std::move(value), std::move(condition),
                nested(&Parser::expression));
  }

  Node chain(std::string_view token, Kind kind, Node (Parser::*operand)()) {
    Node first = (this->*operand)();
    if (!at(token)) return first;
    Node node = make(kind, std::move(first));
    while (accept(token)) adopt(node, (this->*operand)());
    return node;
  }

  Node disjunction() { return chain("or", Kind::logical_or, &Parser::conjunction); }
  Node conjunction() { return chain("and", Kind::logical_and, &Parser::negation); }

  Node negation() {
    return accept("not") ? make(Kind::logical_not, nested(&Parser::negation)) : comparison();
  }

  Node comparison() {
    Node first = binary(kComparison + 1);
    if (infix() == nullptr) return first;
    Node node = make(Kind::comparison, std::move(first));
    while (const Spelling* found = infix()) {
      expect(found->token);
      if (found->op == Operator::not_in) expect("in");
      node.operators.push_back(found->op);
      adopt(node, binary(kComparison + 1));
    }
    return node;
  }

  Node binary(int weakest) {
    Node left = unary();
    for (const Spelling* found = infix(); found != nullptr && found->precedence >= weakest;
         found = infix()) {
      expect(found->token);
      left = make_binary(found->op, std::move(left), binary(found->precedence + 1));
    }
    return left;
  }

  Node unary() {
    if (accept("-")) return make_binary(Operator::subtract, constant(0), nested(&Parser::unary));
    if (accept("+")) return make_binary(Operator::add, constant(0), nested(&Parser::unary));
    if (accept("~")) return make_binary(Operator::bit_xor, constant(-1), nested(&Parser::unary));
    Node base = atom();
    while (accept("[")) {
      base = make_binary(Operator::subscript, std::move(base), expression());
      expect("]");
    }
    if (!accept("**")) return base;
    return make_binary(Operator::power, std::move(base), nested(&Parser::unary));
  }

  Node atom() {
    if (accept("[")) return sequence("]");
    if (accept("(")) {
      Node inner = sequence(")");
      if (inner.kind == Kind::list && inner.children.size() == 1 && !ended_in_comma_) {
        return std::move(inner.children[0]);
      }
      return inner;
    }
    if (at("'") || at("\"")) return text();
    if (accept("True")) return constant(true);
    if (accept("False")) return constant(false);
    if (at(".") || (!word().empty() && std::isdigit(word()[0]) != 0)) return number();
    Node node = make(Kind::name);
    node.name = name();
    return accept("(") ? call(node.name) : node;
  }

  std::string name() {
    const std::string_view found = word();
    if (found.empty()) fail("expected a value");
    position_ += found.size();
    return plain_name(found);
  }

  /// Items between brackets, or a comprehension.
  Node sequence(std::string_view closer) {
    Node node = make(Kind::list);
    bool comma = false;
    while (!at(closer)) {
      adopt(node, expression());
      if (node.children.size() == 1 && accept("for")) {
        node.kind = Kind::comprehension;
        node.name = name();
        expect("in");
        adopt(node, nested(&Parser::disjunction));
        if (accept("if")) adopt(node, nested(&Parser::disjunction));
        break;
      }
      comma = accept(",");
      if (!comma) break;
    }
    expect(closer);
    ended_in_comma_ = comma;
    return node;
  }

  Node call(std::string_view name) {
    const Function& function = find_function(name);
    Node node = sequence(")");
    if (node.kind == Kind::comprehension) node = make(Kind::list, std::move(node));
    if (node.children.size() < function.fewest_arguments ||
        node.children.size() > function.most_arguments) {
      fail(fmt::format("wrong number of arguments for {}()", name));
    }
    node.kind = Kind::call;
    node.function = &function;
    return node;
  }

  Node text() {
    const std::string_view ahead = rest();
    const std::size_t end = ahead.find(ahead[0], 1);
    if (end == std::string_view::npos) fail("unclosed quote");
    const std::string_view content = ahead.substr(1, end - 1);
    if (content.find('\\') != std::string_view::npos) fail("text cannot hold a backslash");
    position_ += end + 1;
    return constant(std::string(content));
  }

  Node number() {
    const bool hexadecimal = rest().starts_with("0x");
    const char* const first = text_.data() + position_ + (hexadecimal ? 2 : 0);
    const char* const last = text_.data() + text_.size();
    std::int64_t integer = 0;
    double real = 0;
    const auto as_integer = std::from_chars(first, last, integer, hexadecimal ? 16 : 10);
    const auto as_real = std::from_chars(first, last, real);
    const bool is_real = !hexadecimal && as_real.ptr > as_integer.ptr;
    const auto& parsed = is_real ? as_real : as_integer;
    if (parsed.ec != std::errc()) fail("not a number that fits 64 bits");
    position_ = parsed.ptr - text_.data();
    return is_real ? constant(real) : constant(integer);
  }

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
  bool ended_in_comma_ = false;
};

/// Gives each name its slot. A pass of its own, since `[x for x in ...]` uses x before naming it.
void bind(Node& node, std::vector<std::string>& loops, std::vector<std::string>& names) {
  if (node.kind == Kind::name) {
    const auto loop = std::find(loops.rbegin(), loops.rend(), node.name);
    if (loop != loops.rend()) {
      node.kind = Kind::loop_name;
      node.slot = loops.rend() - loop - 1;
      return;
    }
    node.slot = std::find(names.begin(), names.end(), node.name) - names.begin();
    if (node.slot == names.size()) names.push_back(node.name);
  }
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const bool in_loop = node.kind == Kind::comprehension && i != 1;
    if (in_loop) loops.push_back(node.name);
    bind(node.children[i], loops, names);
    if (in_loop) loops.pop_back();
  }
}

}  // namespace

std::size_t length_of_word(std::string_view text) {
  const auto end_of = [&](std::size_t at) {
    return std::find_if_not(text.begin() + at, text.end(), is_word_character) - text.begin();
  };
  const auto starts_name = [&](std::size_t at) {
    return at < text.size() && is_word_character(text[at]) && std::isdigit(text[at]) == 0;
  };
  std::size_t end = end_of(0);
  if (!starts_name(0)) return end;
  while (text.substr(end).starts_with('.') && starts_name(end + 1)) end = end_of(end + 1);
  const std::string_view word = text.substr(0, end);
  const std::string_view brackets = word.ends_with(".shape")    ? "[]"
                                    : word.ends_with(".stride") ? "()"
                                                                : "";
  if (brackets.empty() || !text.substr(end).starts_with(brackets[0])) return end;
  const std::size_t closer = text.find_first_not_of(" -0123456789", end + 1);
  return closer < text.size() && text[closer] == brackets[1] ? closer + 1 : end;
}

std::string plain_name(std::string_view word) {
  std::string name(word);
  std::erase(name, ' ');
  return name;
}

Tree parse(std::string_view text) {
  if (text.size() > kMaxLength)
    throw InputError(fmt::format("longer than {} characters", kMaxLength));
  Tree tree{Parser(text).whole(), {}};
  std::vector<std::string> loops;
  bind(tree.root, loops, tree.names);
  return tree;
}

}  // namespace hiptune::expression
