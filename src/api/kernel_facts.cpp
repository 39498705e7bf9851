// What the public interface tells about a problem's source.
#include <fmt/format.h>

#include <algorithm>

#include "hiptune/problem.hpp"
#include "problem/validated_problem.hpp"
#include "source/kernels.hpp"

namespace hiptune {
namespace {

/// Returns the words that make up a type, which leaves out its qualifiers.
std::string spelling_of(Tokens type) {
  constexpr std::array<std::string_view, 9> kQualifiers{
      "const", "volatile", "__restrict__", "__restrict", "__grid_constant__", "std",
      "::",    "*",        "signed"};
  std::vector<std::string_view> words;
  for (const std::string_view token : type) {
    const bool is_redundant = token == "int" && !words.empty();
    if (!is_redundant && std::ranges::count(kQualifiers, token) == 0) words.push_back(token);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

/// Follows one typedef or alias, if the source has only one of that name.
std::optional<ElementType> type_named(const std::string& spelling, Tokens source) {
  if (const std::optional<ElementType> type = type_spelt(spelling)) return type;
  std::vector<Tokens> meanings;
  for (const Declaration& declaration : declarations_of(source)) {
    const Tokens words = declaration.tokens;
    if (words.size() < 4) continue;
    if (words[0] == "typedef" && words[words.size() - 2] == spelling)
      meanings.push_back(words.subspan(1, words.size() - 3));
    if (words[0] == "using" && words[1] == spelling && words[2] == "=")
      meanings.push_back(words.subspan(3, words.size() - 4));
  }
  if (meanings.size() != 1 || mentions(meanings[0], "*")) return std::nullopt;
  return type_spelt(spelling_of(meanings[0]));
}

KernelParameter parameter_of(Tokens declaration, Tokens source) {
  const std::string_view name = declared_name(declaration);
  const auto before = [&](std::string_view token) {
    return declaration.first(std::ranges::find(declaration, token) - declaration.begin());
  };
  const Tokens type = before(name);
  const auto depth = std::ranges::count(type, "*") + std::ranges::count(before("="), "[");
  return {.name = std::string(name),
          .type = depth > 1 ? std::nullopt : type_named(spelling_of(type), source),
          .is_pointer = depth > 0,
          .points_to_const = depth > 0 && mentions(before("*"), "const")};
}

}  // namespace

std::string Problem::source_hash() const { return validate(definition()).source_hash(); }

std::optional<std::vector<KernelParameter>> kernel_parameters(const Problem& problem) {
  const ValidatedProblem validated = validate(problem.definition());
  const std::string& launched = validated.launches[0].kernel;
  const std::string name = launched.substr(0, launched.find_first_of("<("));
  const std::vector<std::string_view> source = tokens_of(validated.kernel_source.whole_text());
  const std::vector<KernelDefinition> kernels = kernels_in(source);
  if (std::ranges::count(kernels, name, &KernelDefinition::name) != 1) return std::nullopt;
  std::vector<KernelParameter> parameters;
  for (const Tokens declaration :
       std::ranges::find(kernels, name, &KernelDefinition::name)->parameters) {
    if (std::ranges::any_of(declaration, is_directive)) return std::nullopt;
    parameters.push_back(parameter_of(declaration, source));
  }
  return parameters;
}

}  // namespace hiptune
