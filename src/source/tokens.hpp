// As much of C++'s lexical rules as it takes to find declarations.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hiptune {

/// Words, numbers, literals, `::`, whole preprocessor lines, and single other characters. Each is a
/// part of the text that it came from.
using Tokens = std::span<const std::string_view>;

std::vector<std::string_view> tokens_of(std::string_view text);

/// Says for each line, and for one past the last, whether it begins inside a comment, a literal or
/// a directive.
std::vector<bool> continued_lines(std::string_view text);

inline bool is_directive(std::string_view token) { return token.starts_with('#'); }
bool mentions(Tokens tokens, std::string_view word);
/// Returns false only if the code at most asks whether the macro is defined.
bool may_read_value(Tokens tokens, std::string_view macro);

/// The place of the bracket that closes the one at `open`, or the size where there is none.
std::size_t closer_of(Tokens tokens, std::size_t open);
/// Splits at the commas that stand in no bracket.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// What stands in a namespace or in none.
struct Declaration {
  Tokens tokens;
  /// As in "outer::inner::".
  std::string scope;
};

/// Stops early where brackets do not match, as they may not around an #if.
std::vector<Declaration> declarations_of(Tokens tokens);

/// The place of a function's opening parenthesis, or the size where it declares no function.
std::size_t parameter_list_of(Tokens declaration);
/// What stands between the brackets of each `template <...>`.
std::vector<Tokens> template_parameters_of(Tokens tokens);
/// The last word before any default value or array bound.
std::string_view declared_name(Tokens parameter);

}  // namespace hiptune
