#include "source/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace hiptune {
namespace {

bool in_word(char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; }

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == text.npos ? text.size() : at + end.size();
}

/// Returns what ends the raw string that the text starts with, or nothing if it starts with none.
std::string raw_string_end(std::string_view text) {
  constexpr std::size_t kLongestDelimiter = 16;
  for (const std::string_view start : {"R\"", "u8R\"", "uR\"", "UR\"", "LR\""}) {
    if (!text.starts_with(start)) continue;
    const std::string_view rest = text.substr(start.size(), kLongestDelimiter + 1);
    if (const std::size_t open = rest.find('('); open != std::string_view::npos)
      return ')' + std::string(rest.substr(0, open)) + '"';
  }
  return {};
}

/// A literal that is never closed ends with its line.
std::size_t literal_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at < text.size() && text[at] == text[0] ? at + 1 : at, text.size());
}

/// A backslash or a block comment carries a directive on into the next line.
std::size_t directive_length(std::string_view text) {
  std::size_t at = 1;
  for (bool in_comment = false; at < text.size() && text[at] != '\n';) {
    const std::string_view rest = text.substr(at);
    in_comment = in_comment || rest.starts_with("//");
    at += rest[0] == '\\'          ? 2
          : in_comment             ? 1
          : rest.starts_with("/*") ? length_through(rest, "*/", 2)
          : rest[0] == '"'         ? literal_length(rest)
                                   : 1;
  }
  return std::min(at + 1, text.size());
}

std::size_t token_length(std::string_view text) {
  if (const std::string end = raw_string_end(text); !end.empty())
    return length_through(text, end, text.find('('));
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//")) return length_through(text, "\n", 0);
  if (text[0] == '#') return directive_length(text);
  if (text[0] == '"' || text[0] == '\'') return literal_length(text);
  if (text.starts_with("::")) return 2;
  const bool number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  const auto end = std::ranges::find_if(
      text, [&](char c) { return !in_word(c) && !(number && (c == '\'' || c == '.')); });
  return std::max<std::size_t>(end - text.begin(), 1);
}

bool opens(std::string_view token) { return token == "(" || token == "[" || token == "{"; }

/// The length of the declaration that the tokens start with, or zero where it never ends.
std::size_t declaration_length(Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == ";") return at + 1;
    if (!opens(tokens[at])) continue;
    const bool is_body = tokens[at] == "{" && parameter_list_of(tokens.first(at)) < at;
    at = closer_of(tokens, at);
    if (is_body && at < tokens.size()) return at + 1;
  }
  return 0;
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    if (std::isspace(static_cast<unsigned char>(token[0])) == 0 && !token.starts_with("//") &&
        !token.starts_with("/*"))
      tokens.push_back(token);
  }
  return tokens;
}

std::vector<bool> continued_lines(std::string_view text) {
  std::vector<bool> continued{false};
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    continued.insert(continued.end(), std::ranges::count(token, '\n'), true);
    if (token.ends_with('\n')) continued.back() = false;
  }
  continued.push_back(false);
  return continued;
}

bool mentions(Tokens tokens, std::string_view word) {
  return std::ranges::find(tokens, word) != tokens.end();
}

bool may_read_value(Tokens tokens, std::string_view macro) {
  std::vector<std::string_view> all;
  bool pastes = false;
  for (const std::string_view token : tokens) {
    if (!is_directive(token)) {
      all.push_back(token);
      continue;
    }
    pastes = pastes || token.find("##") != std::string_view::npos;
    std::vector<std::string_view> words = tokens_of(token.substr(1));
    if (!words.empty() && (words[0] == "ifdef" || words[0] == "ifndef")) continue;
    // A further # outside of strings takes the rest of the line into one token.
    while (!words.empty()) {
      all.insert(all.end(), words.begin(), words.end());
      if (!is_directive(words.back())) break;
      words = tokens_of(words.back().substr(1));
    }
  }
  // A compiler expands the macros in the string of a _Pragma.
  const bool reads_strings = mentions(all, "_Pragma");
  return std::ranges::any_of(all, [&](std::string_view token) {
    return token == macro || (pastes && macro.starts_with(token)) ||
           (reads_strings && token.starts_with('"') && token.find(macro) != std::string_view::npos);
  });
}

std::size_t closer_of(Tokens tokens, std::size_t open) {
  const std::string_view opener = tokens[open];
  const std::string_view closer = opener == "("   ? ")"
                                  : opener == "[" ? "]"
                                  : opener == "{" ? "}"
                                                  : ">";
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    if (opener == "<" && tokens[at] == "(") {
      at = closer_of(tokens, at);
    } else if (tokens[at] == opener) {
      ++depth;
    } else if (tokens[at] == closer && --depth == 0) {
      return at;
    }
  }
  return tokens.size();
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (opens(tokens[at]) || tokens[at] == "<") {
      at = closer_of(tokens, at);
    } else if (tokens[at] == ",") {
      parts.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

std::vector<Declaration> declarations_of(Tokens tokens) {
  std::vector<Declaration> declarations;
  std::vector<std::string> scopes{""};
  while (!tokens.empty()) {
    std::size_t length = 1;
    const auto head_end = std::ranges::find_if(tokens, [](auto t) { return t == "{" || t == ";"; });
    const Tokens head = tokens.first(head_end - tokens.begin());
    if (tokens[0] == "}") {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (is_directive(tokens[0]) || head.empty()) {
      // Neither is part of a declaration.
    } else if (head_end != tokens.end() && *head_end == "{" &&
               (head[0] == "namespace" || (head[0] == "extern" && head.size() == 2))) {
      std::string scope = scopes.back();
      if (head[0] == "namespace" && head.size() > 1) {
        for (const std::string_view part : head.subspan(1)) scope += part;
        scope += "::";
      }
      scopes.push_back(std::move(scope));
      length = head.size() + 1;
    } else {
      length = declaration_length(tokens);
      if (length == 0) break;
      declarations.push_back({tokens.first(length), scopes.back()});
    }
    tokens = tokens.subspan(length);
  }
  return declarations;
}

std::size_t parameter_list_of(Tokens declaration) {
  for (std::size_t at = 1; at < declaration.size(); ++at) {
    const std::string_view token = declaration[at];
    const std::string_view before = declaration[at - 1];
    const bool of_operator =
        mentions(declaration.first(at).last(std::min<std::size_t>(at, 3)), "operator");
    if (token == "{" || (token == "=" && !of_operator)) break;
    if (token == "<" && !of_operator) at = closer_of(declaration, at);
    if (token != "(") continue;
    if (!before.starts_with("__") && before != "alignas" && before != "decltype") return at;
    at = closer_of(declaration, at);
  }
  return declaration.size();
}

std::vector<Tokens> template_parameters_of(Tokens tokens) {
  std::vector<Tokens> all;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at] != "<" || tokens[at - 1] != "template") continue;
    const std::size_t end = closer_of(tokens, at);
    for (const Tokens one : split_at_commas(tokens.subspan(at + 1, end - at - 1)))
      all.push_back(one);
    at = end;
  }
  return all;
}

std::string_view declared_name(Tokens parameter) {
  std::string_view name;
  for (const std::string_view token : parameter) {
    if (token == "=" || token == "[") break;
    if (is_identifier(token)) name = token;
  }
  return name;
}

}  // namespace hiptune
