#include "source/structs.hpp"

#include <algorithm>

namespace hiptune {
namespace {

std::size_t place_of(Tokens tokens, std::string_view token) {
  return std::ranges::find(tokens, token) - tokens.begin();
}

/// Splits `const float *a, *b` in two. Returns false for a member that is not plain.
bool add_members(Tokens statement, StructDefinition& definition) {
  constexpr std::array<std::string_view, 6> kNoData{"using",         "typedef", "static",
                                                    "static_assert", "friend",  "enum"};
  if (statement.size() >= 2 && statement[1] == ":") statement = statement.subspan(2);
  if (statement.empty() || std::ranges::count(kNoData, statement[0]) > 0) return true;
  std::vector<std::string_view> type;
  for (Tokens declarator : split_at_commas(statement)) {
    declarator = declarator.first(place_of(declarator, "="));
    if (mentions(declarator, "(")) return true;
    if (declarator.empty() || mentions(declarator, "[") || mentions(declarator, ":")) return false;
    std::vector<std::string_view>& member = definition.members.emplace_back(type);
    member.insert(member.end(), declarator.begin(), declarator.end());
    if (type.empty()) {
      const Tokens words =
          declarator.first(std::min(place_of(declarator, "*"), declarator.size() - 1));
      type.assign(words.begin(), words.end());
    }
  }
  return true;
}

std::optional<StructDefinition> read_struct(Tokens head, Tokens body) {
  StructDefinition definition;
  if (const std::size_t colon = place_of(head, ":"); colon < head.size()) {
    for (const Tokens base : split_at_commas(head.subspan(colon + 1)))
      definition.bases.emplace_back(declared_name(base));
  }
  for (std::size_t start = 0, i = 0; i < body.size(); ++i) {
    const Tokens statement = body.subspan(start, i - start);
    if (is_directive(body[i])) return std::nullopt;
    if (body[i] == "{") {
      if (!mentions(statement, "(") && !mentions(statement, "enum")) return std::nullopt;
      i = closer_of(body, i);
      start = i + 1;
    } else if (body[i] == ";") {
      if (!add_members(statement, definition)) return std::nullopt;
      start = i + 1;
    }
  }
  return definition;
}

}  // namespace

std::optional<StructDefinition> struct_named(std::string_view name, Tokens source) {
  std::vector<std::optional<StructDefinition>> found;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source[i] != "struct") continue;
    const Tokens rest = source.subspan(i + 1);
    const auto end = std::ranges::find_if(
        rest, [](std::string_view token) { return token == "{" || token == ";" || token == ")"; });
    if (end == rest.end() || *end != "{") continue;
    const auto open = static_cast<std::size_t>(end - rest.begin());
    const std::size_t close = closer_of(rest, open);
    if (close + 1 >= rest.size()) continue;
    if (rest[0] == name || (i > 0 && source[i - 1] == "typedef" && rest[close + 1] == name))
      found.push_back(read_struct(rest.first(open), rest.subspan(open + 1, close - open - 1)));
  }
  return found.size() == 1 ? found[0] : std::nullopt;
}

}  // namespace hiptune
