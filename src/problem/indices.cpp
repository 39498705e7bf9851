#include "problem/indices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "model/element_layout.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

/// Splits a name such as rowPtr or row_ptr into its words, in lower case and without a plural's s.
std::vector<std::string> words_in_name(const std::string& name) {
  std::vector<std::string> words{""};
  unsigned char previous = 0;
  for (const unsigned char c : name) {
    if (std::isalpha(c) == 0 || (std::isupper(c) != 0 && std::islower(previous) != 0))
      words.emplace_back();
    if (std::isalpha(c) != 0) words.back() += static_cast<char>(std::tolower(c));
    previous = c;
  }
  for (std::string& word : words) {
    if (word.ends_with('s')) word.pop_back();
  }
  return words;
}

}  // namespace

bool has_random_indices(const Argument& argument) {
  static const std::vector<std::string_view> kWords = split(
      "offset off indptr rowptr colptr index indice indexe idx ind id colind colidx len length "
      "seqlen start begin end bound row col column perm permutation neighbor neighbour",
      ' ');
  const auto* const buffer = argument.as<BufferArgument>();
  if (buffer == nullptr || !buffer->type || !is_integer(*buffer->type) || !buffer->fills.empty() ||
      buffer->content || buffer->role == Role::output || buffer->role == Role::workspace)
    return false;
  return std::ranges::any_of(words_in_name(argument.name), [](const std::string& word) {
    return std::ranges::count(kWords, word) > 0;
  });
}

std::string random_indices_warning(const std::string& name) {
  return fmt::format(
      "{} looks like offsets or indices, but holds random numbers from 0 to 15. It probably needs "
      "a 'fill' (in Python, `ranges`), or the kernel is timed on a fraction of its work",
      name);
}

}  // namespace hiptune
