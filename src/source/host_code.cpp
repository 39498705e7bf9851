#include "source/host_code.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "source/tokens.hpp"

namespace hiptune {
namespace {

using Words = std::set<std::string_view>;

bool has_any(Tokens tokens, const Words& words) {
  return std::ranges::any_of(tokens, [&](auto token) { return words.contains(token); });
}

/// As hipStream_t and cudaError_t.
bool is_runtime_type(std::string_view word) {
  const std::size_t prefix = word.starts_with("hip") ? 3 : word.starts_with("cuda") ? 4 : 0;
  return prefix > 0 && word.ends_with("_t") &&
         std::isupper(static_cast<unsigned char>(word[prefix])) != 0;
}

bool needs_the_host(Tokens tokens) {
  static const Words kLibrary{"cerr",          "chrono",     "cout",     "default_random_engine",
                              "endl",          "exception",  "function", "map",
                              "mt19937",       "mt19937_64", "ostream",  "random_device",
                              "runtime_error", "shared_ptr", "string",   "unique_ptr",
                              "unordered_map", "vector"};
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    const std::string_view next = at + 1 < tokens.size() ? tokens[at + 1] : "";
    const std::string_view third = at + 2 < tokens.size() ? tokens[at + 2] : "";
    if (is_runtime_type(token) || token == "hipLaunchKernelGGL" ||
        (token == "int" && next == "main" && third == "(") ||
        (token == "<" && next == "<" && third == "<") ||
        (token == "std" && next == "::" && kLibrary.contains(third)))
      return true;
  }
  return false;
}

/// The qualifiers of device code, and the macros that stand for them.
Words device_words(Tokens tokens) {
  Words words{"__global__", "__device__", "__constant__", "__shared__", "constexpr"};
  for (const std::string_view token : tokens) {
    if (!is_directive(token)) continue;
    const std::vector<std::string_view> line = tokens_of(token.substr(1));
    if (line.size() > 2 && line[0] == "define" && has_any(line, words)) words.insert(line[1]);
  }
  return words;
}

/// A constant such as `const int n(4);` only looks like a function.
bool is_function(Tokens declaration) {
  return parameter_list_of(declaration) < declaration.size() && declaration[0] != "typedef" &&
         declaration[0] != "static_assert" &&
         (declaration.back() == "}" || !mentions(declaration.first(2), "const"));
}

}  // namespace

std::string without_host_code(std::string text, HostCodeKind kind) {
  const std::vector<std::string_view> tokens = tokens_of(text);
  if (!needs_the_host(tokens)) return text;
  const Words for_the_device = device_words(tokens);
  std::string kept = text;
  Words removed_types;
  for (const Declaration& declaration : declarations_of(tokens)) {
    const Tokens own = declaration.tokens;
    if (has_any(own, for_the_device) || !((kind == HostCodeKind::presumed && is_function(own)) ||
                                          needs_the_host(own) || has_any(own, removed_types)))
      continue;
    if (own[0] == "struct" || own[0] == "class" || own[0] == "using") removed_types.insert(own[1]);
    for (const std::string_view token : own) {
      if (is_directive(token)) continue;
      const auto start = kept.begin() + (token.data() - text.data());
      std::replace_if(
          start, start + std::ssize(token), [](char c) { return c != '\n'; }, ' ');
    }
    removed_types.erase("std");
  }
  return kept;
}

}  // namespace hiptune
