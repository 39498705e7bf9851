#include "source/lean_header.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "source/directives.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

bool is_any_of(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token) > 0;
}

/// Returns the tokens that lie in no bracket and before any body. A bracket leaves only its opener,
/// and an attribute nothing.
std::vector<std::string_view> outline_of(Tokens tokens) {
  std::vector<std::string_view> outline;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    const bool is_attribute =
        is_any_of(token, {"__attribute__", "alignas", "__align__", "decltype", "HIP_DEPRECATED",
                          "__launch_bounds__", "__maxnreg__", "__cluster_dims__"});
    if (is_attribute && at + 1 < tokens.size()) {
      at = closer_of(tokens, at + 1);
      continue;
    }
    if (!is_directive(token)) outline.push_back(token);
    if (token == "operator") outline.emplace_back("(");
    if (token == "operator" || token == "{" || token == ";") break;
    if (is_any_of(token, {"(", "[", "<"})) at = closer_of(tokens, at);
    // A template's argument may compare by >=, which is two tokens and closes nothing.
    while (token == "<" && at + 1 < tokens.size() &&
           tokens[at + 1].data() == tokens[at].data() + 1 && tokens[at + 1] == "=")
      at = std::find(tokens.begin() + at + 1, tokens.end(), ">") - tokens.begin();
  }
  return outline;
}

bool declares_function(Tokens outline) {
  return std::ranges::find(outline, "(") < std::ranges::find(outline, "=") &&
         outline[0] != "typedef";
}

/// A member that is defined outside its class goes by the name of the class.
std::string_view name_of_function(Tokens outline) {
  std::size_t at = std::ranges::find(outline, "(") - outline.begin();
  while (at > 0 && (!is_identifier(outline[at]) || outline[at - 1] == "::")) --at;
  return outline[at];
}

std::vector<std::string_view> names_of_type_or_variable(Tokens declaration, Tokens outline) {
  const auto end = std::ranges::find_if(outline, [](auto token) {
    return is_any_of(token, {"=", ":", "{", ";"});
  });
  const Tokens declarator(outline.begin(), end);
  // A pointer to a function has its name in brackets, and is always kept for want of one.
  if (mentions(declarator, "(")) return {};
  std::vector<std::string_view> names{declared_name(declarator)};
  if (is_any_of(names[0], {"struct", "union", "enum"})) names.clear();
  // An enum's values are names, and so is what follows a body, as in a typedef of a struct.
  const std::size_t body = std::ranges::find(declaration, "{") - declaration.begin();
  if (body == declaration.size()) return names;
  for (std::size_t at = mentions(outline, "enum") ? body : closer_of(declaration, body);
       at + 1 < declaration.size(); ++at) {
    if (is_any_of(declaration[at + 1], {",", ";", "=", "}"})) names.push_back(declaration[at]);
  }
  return names;
}

/// Returns how many tokens the first declaration has.
std::size_t length_of_first(Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == ";") return at + 1;
    if (tokens[at] != "{" && tokens[at] != "(") continue;
    const bool is_body =
        tokens[at] == "{" && at > 0 && declares_function(outline_of(tokens.first(at + 1)));
    at = closer_of(tokens, at);
    if (is_body) return std::min(at + 1, tokens.size());
  }
  return tokens.size();
}

/// Returns how many tokens open a namespace or an extern "C" here, or zero.
std::size_t length_of_opening(Tokens tokens) {
  const Tokens head = tokens.first(std::min<std::size_t>(tokens.size(), 3));
  const auto brace = std::ranges::find(head, "{");
  return is_any_of(head[0], {"namespace", "extern"}) && brace != head.end()
             ? brace - head.begin() + 1
             : 0;
}

std::optional<std::string_view> macro_defined_by(std::string_view token) {
  if (!is_directive(token)) return std::nullopt;
  const std::vector<std::string_view> words = tokens_of(token.substr(1));
  return words.size() > 1 && words[0] == "define" ? std::optional(words[1]) : std::nullopt;
}

/// Leaves out what a source has for NVIDIA's compiler alone, as that would draw in much.
std::vector<std::string_view> tokens_for_amd(std::string_view source) {
  std::vector<std::string_view> kept;
  int skipped_depth = 0;
  for (const std::string_view token : tokens_of(source)) {
    const std::vector<std::string_view> words =
        is_directive(token) ? tokens_of(token.substr(1)) : std::vector<std::string_view>();
    const std::string_view verb = words.empty() ? "" : words[0];
    if (skipped_depth == 0) {
      kept.push_back(token);
      if (verb == "ifdef" && words.back() == "__CUDACC_RTC__") skipped_depth = 1;
    } else if (verb.starts_with("if")) {
      ++skipped_depth;
    } else if (verb == "endif" || (verb.starts_with("el") && skipped_depth == 1)) {
      --skipped_depth;
    }
  }
  return kept;
}

template <class Visit>
void for_each_word(Tokens tokens, const Visit& visit) {
  for (const std::string_view token : tokens) {
    if (is_directive(token)) {
      // In a macro's body, # and ## are operators.
      for (const std::string_view piece : split(token, '#')) for_each_word(tokens_of(piece), visit);
    } else if (std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_') {
      visit(token);
    }
  }
}

}  // namespace

LeanHeader::LeanHeader(std::string_view header) : tokens_(tokens_of(header)) {
  for (Tokens rest = tokens_; !rest.empty();) {
    std::size_t length = is_any_of(rest[0], {"}", ";"}) ? 1 : length_of_opening(rest);
    if (is_directive(rest[0])) {
      add_directive(rest.first(length = 1));
    } else if (length > 0) {
      parts_.push_back({.tokens = rest.first(length), .is_always_kept = true});
    } else {
      add_declaration(rest.first(length = length_of_first(rest)));
    }
    rest = rest.subspan(length);
  }
}

/// A macro is always defined, but what its body names is needed only where it is used.
void LeanHeader::add_directive(Tokens directive) {
  if (const auto macro = macro_defined_by(directive[0])) declared_.emplace(*macro, parts_.size());
  parts_.push_back({.tokens = directive, .is_always_kept = true});
}

void LeanHeader::add_declaration(Tokens declaration) {
  const std::vector<std::string_view> outline = outline_of(declaration);
  const Tokens head(declaration.begin(), std::ranges::find(declaration, "{"));
  std::vector<std::string_view> names;
  if (outline.empty() || outline[0] == "static_assert") {
    parts_.push_back({.tokens = declaration});
    return;
  }
  if (mentions(outline, "operator")) {
    // No source names an operator, so it goes with the classes in its signature.
    std::ranges::copy_if(head, std::back_inserter(names),
                         [&](auto word) { return mentions(classes_, word); });
  } else if (declares_function(outline)) {
    names = {name_of_function(outline)};
  } else {
    names = names_of_type_or_variable(declaration, outline);
    if (mentions(outline, "struct") || mentions(outline, "class"))
      classes_.insert(classes_.end(), names.begin(), names.end());
  }
  std::erase_if(names, [](std::string_view name) { return !is_identifier(name); });
  // What is marked as used is in the code object, even if nothing refers to it.
  if (names.empty() || mentions(head, "used") || mentions(outline, "namespace"))
    roots_.push_back(parts_.size());
  for (const std::string_view name : names) declared_.emplace(name, parts_.size());
  parts_.push_back({.tokens = declaration});
}

LeanHeader::Excerpt LeanHeader::needed_by(std::string_view source) const {
  const std::vector<std::string_view> own = tokens_for_amd(source);
  std::unordered_multimap<std::string_view, Tokens> own_macros;
  std::vector<Tokens> pending;
  for (const std::string_view& token : own) {
    if (const auto macro = macro_defined_by(token)) {
      own_macros.emplace(*macro, Tokens(&token, 1));
    } else {
      pending.emplace_back(&token, 1);
    }
  }
  std::vector<bool> is_needed(parts_.size());
  const auto keep = [&](std::size_t part) {
    if (!is_needed[part]) pending.push_back(parts_[part].tokens);
    is_needed[part] = true;
  };
  std::ranges::for_each(roots_, keep);
  std::unordered_set<std::string_view> seen;
  while (!pending.empty()) {
    const Tokens tokens = pending.back();
    pending.pop_back();
    for_each_word(tokens, [&](std::string_view name) {
      if (!seen.insert(name).second) return;
      for (auto [entry, end] = declared_.equal_range(name); entry != end; ++entry)
        keep(entry->second);
      for (auto [entry, end] = own_macros.equal_range(name); entry != end; ++entry)
        pending.push_back(entry->second);
    });
  }
  std::string text;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Tokens tokens = parts_[i].tokens;
    if (is_needed[i] || parts_[i].is_always_kept) {
      text.append(tokens.front().begin(), tokens.back().end()).push_back('\n');
      continue;
    }
    // Its preprocessor lines may pair with others outside it.
    for (const std::string_view token : tokens)
      text += is_directive(token) && !directive(token, "pragma").value_or("").starts_with("unroll")
                  ? token
                  : "";
  }
  return {.text = std::move(text), .names = std::move(seen)};
}

}  // namespace hiptune
