#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expression/operators.hpp"

namespace hiptune::expression {

inline constexpr std::size_t kMaxLength = 65'536;

struct Node {
  enum class Kind {
    constant,
    name,       // `slot` indexes Tree::names
    loop_name,  // `slot` is the depth of the comprehension that binds it
    list,
    binary,
    comparison,  // a chain, with one operator between each two children
    logical_not,
    logical_and,
    logical_or,
    conditional,  // children: value, condition, alternative
    call,
    comprehension,  // children: item, source, and perhaps a filter
  };

  Kind kind = Kind::constant;
  std::vector<Node> children;
  std::vector<Operator> operators;
  Value constant;
  std::size_t slot = 0;
  const Function* function = nullptr;
  std::string name;
  std::size_t height = 1;
};

struct Tree {
  Node root;
  std::vector<std::string> names;
};

/// Returns the length of the name or number that the text starts with. `p.rows`, `x.size`,
/// `x.shape[-1]` and `x.stride(0)` are each one name.
std::size_t length_of_word(std::string_view text);
/// Drops the spaces that a name may have within its brackets.
std::string plain_name(std::string_view word);

/// Throws an InputError that gives the column.
Tree parse(std::string_view text);

}  // namespace hiptune::expression
