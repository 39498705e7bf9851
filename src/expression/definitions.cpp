#include "expression/definitions.hpp"

#include <algorithm>

#include "expression/syntax.hpp"

namespace hiptune {
namespace {

/// The length of the word, the quoted text or the single character that `text` starts with.
std::size_t first_piece(std::string_view text) {
  if (text[0] == '\'' || text[0] == '"')
    return std::min(text.find(text[0], 1), text.size() - 1) + 1;
  return std::max<std::size_t>(expression::length_of_word(text), 1);
}

}  // namespace

Expression Definitions::expand(const Expression& expression) const {
  const std::vector<std::string>& used = expression.names();
  if (std::ranges::none_of(used, [&](const std::string& name) { return texts_.contains(name); }))
    return expression;
  std::string expanded;
  for (std::string_view rest = expression.text();
       !rest.empty() && expanded.size() <= expression::kMaxLength;) {
    const std::string_view piece = rest.substr(0, first_piece(rest));
    const auto found = texts_.find(expression::plain_name(piece));
    expanded += found == texts_.end() ? std::string(piece) : '(' + found->second + ')';
    rest.remove_prefix(piece.size());
  }
  return Expression(expanded, expression.where());
}

}  // namespace hiptune
