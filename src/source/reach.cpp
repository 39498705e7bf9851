#include "source/reach.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace hiptune {

Reach::Reach(std::string_view source, std::span<const std::string> kernels) {
  const std::vector<std::string_view> tokens = tokens_of(source);
  std::set<std::string_view> own;
  // What is no function, such as a struct or a macro, may call any that it names.
  std::vector<std::string_view> pending;
  for (const std::string& kernel : kernels) {
    const std::vector<std::string_view> words = tokens_of(kernel);
    const auto end = std::ranges::find_if(
        words, [](std::string_view word) { return word == "<" || word == "("; });
    own.insert(declared_name({words.begin(), end}));
    std::ranges::copy(words, std::back_inserter(pending));
  }
  for (const std::string_view token : tokens) {
    if (is_directive(token))
      std::ranges::copy(tokens_of(token.substr(1)), std::back_inserter(pending));
  }
  std::multimap<std::string_view, Tokens> functions;
  for (const Declaration& declaration : declarations_of(tokens)) {
    const Tokens words = declaration.tokens;
    const std::size_t open = parameter_list_of(words);
    if (open == words.size()) {
      std::ranges::copy(words, std::back_inserter(pending));
    } else if (words.back() == "}") {
      // An operator or an explicit specialisation is not called by the word before its parameters.
      const bool is_named = open > 0 && declared_name(words.first(open)) == words[open - 1] &&
                            !mentions(words.first(open), "operator");
      if (is_named) functions.emplace(words[open - 1], words);
      if (!is_named) std::ranges::copy(words, std::back_inserter(pending));
    }
  }
  while (!pending.empty()) {
    const auto [first, last] = functions.equal_range(pending.back());
    pending.pop_back();
    for (auto one = first; one != last; ++one)
      std::ranges::copy(one->second, std::back_inserter(pending));
    functions.erase(first, last);
  }
  for (const auto& [name, words] : functions) {
    const bool launches =
        std::ranges::any_of(words, [&](std::string_view word) { return own.contains(word); });
    others_.emplace_back(std::string_view(words.front().begin(), words.back().end()),
                         launches ? Use::launching : Use::unrelated);
  }
}

Reach::Use Reach::use_of(std::string_view part) const {
  for (const auto& [text, use] : others_) {
    if (text.begin() <= part.begin() && part.begin() < text.end()) return use;
  }
  return Use::used;
}

}  // namespace hiptune
