#include "source/kernels.hpp"

#include <algorithm>

#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {

std::vector<KernelDefinition> kernels_in(Tokens source) {
  std::vector<KernelDefinition> kernels;
  for (const auto& [tokens, scope] : declarations_of(source)) {
    const std::size_t open = parameter_list_of(tokens);
    if (open == tokens.size() || tokens.back() != "}" ||
        !mentions(tokens.first(open), "__global__") || !is_identifier(tokens[open - 1]))
      continue;
    const std::size_t close = closer_of(tokens, open);
    kernels.push_back(
        {scope + std::string(tokens[open - 1]), template_parameters_of(tokens.first(open)),
         split_at_commas(tokens.subspan(open + 1, close - open - 1)), tokens.subspan(close)});
    std::erase_if(kernels.back().parameters,
                  [](Tokens one) { return one.size() == 1 && one[0] == "void"; });
  }
  return kernels;
}

void require_kernel(const Source& source, const std::string& name, std::string_view where) {
  const std::string plain = name.substr(0, name.find_first_of("<("));
  const std::vector<std::string_view> words = tokens_of(plain);
  if (words.empty() || name != one_line(name))
    throw InputError(fmt::format("{}: this is not a kernel's name", where));
  // Only a compiler can tell what is in the headers that were not spliced in.
  if (source.includes_unknown_headers || !source.runtime_fault.empty() ||
      (source.includes_libraries && words.size() > 1))
    return;
  if (mentions(tokens_of(source.offline.text), words.back())) return;
  const std::vector<std::string_view> tokens = tokens_of(source.runtime.text);
  const auto may_make_it = [&](std::string_view token) {
    return is_directive(token) &&
           (token.find("##") != token.npos || token.find(words.back()) != token.npos) &&
           token.find("define") != token.npos;
  };
  if (mentions(tokens, words.back()) || std::ranges::any_of(tokens, may_make_it)) return;
  std::vector<std::string> known;
  for (const KernelDefinition& kernel : kernels_in(tokens)) known.push_back(kernel.name);
  throw InputError(fmt::format("{}: {}", where, unknown_name("kernel", plain, known)));
}

}  // namespace hiptune
