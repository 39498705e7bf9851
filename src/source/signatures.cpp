#include "source/signatures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/element_layout.hpp"
#include "source/kernels.hpp"
#include "source/structs.hpp"

namespace hiptune {
namespace {

/// Returns the words that make up a type, which leaves out its qualifiers.
std::string spelling_of(Tokens type) {
  constexpr std::array<std::string_view, 10> kQualifiers{
      "struct", "const", "volatile", "__restrict__", "__restrict", "__grid_constant__",
      "std",    "::",    "*",        "signed"};
  std::vector<std::string_view> words;
  for (const std::string_view token : type) {
    const bool is_redundant = token == "int" && !words.empty();
    if (!is_redundant && std::ranges::count(kQualifiers, token) == 0) words.push_back(token);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

/// Returns what each typedef or alias of this name stands for, in any scope.
std::vector<Tokens> meanings_of(const std::string& name, Tokens source) {
  std::vector<Tokens> meanings;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source[i] != "typedef" && source[i] != "using") continue;
    const Tokens rest = source.subspan(i + 1);
    const Tokens words = rest.first(std::ranges::find(rest, ";") - rest.begin());
    if (words.size() < 2 || mentions(words, "{")) continue;
    if (source[i] == "typedef" && words.back() == name)
      meanings.push_back(words.first(words.size() - 1));
    if (words[0] == name && words[1] == "=") meanings.push_back(words.subspan(2));
  }
  return meanings;
}

/// Follows one typedef or alias, if all of that name agree.
std::optional<ElementType> type_named(const std::string& spelling, Tokens source) {
  if (const std::optional<ElementType> type = type_spelt(spelling)) return type;
  std::set<std::optional<ElementType>> types;
  for (const Tokens meaning : meanings_of(spelling, source))
    types.insert(mentions(meaning, "*") ? std::nullopt : type_spelt(spelling_of(meaning)));
  return types.size() == 1 ? *types.begin() : std::nullopt;
}

std::vector<KernelParameter> members_of(const std::string& name, Tokens source, int depth);

KernelParameter parameter_of(Tokens declaration, Tokens source, int nesting = 0) {
  const std::string_view name = declared_name(declaration);
  const auto before = [&](std::string_view token) {
    return declaration.first(std::ranges::find(declaration, token) - declaration.begin());
  };
  const Tokens type = before(name);
  const auto depth = std::ranges::count(type, "*") + std::ranges::count(before("="), "[");
  KernelParameter parameter{.name = std::string(name),
                            .is_pointer = depth > 0,
                            .points_to_const = depth > 0 && mentions(before("*"), "const"),
                            .spelling = spelling_of(type)};
  if (depth <= 1) parameter.type = type_named(parameter.spelling, source);
  if (depth == 0 && !parameter.type)
    parameter.members = members_of(parameter.spelling, source, nesting);
  return parameter;
}

std::vector<KernelParameter> members_of(const std::string& name, Tokens source, int depth) {
  constexpr int kDeepest = 8;
  const std::optional<StructDefinition> definition = struct_named(name, source);
  if (!definition || depth == kDeepest) return {};
  std::vector<KernelParameter> members;
  for (const std::string& base : definition->bases) {
    const std::vector<KernelParameter> inherited = members_of(base, source, depth + 1);
    if (inherited.empty()) return {};
    members.insert(members.end(), inherited.begin(), inherited.end());
  }
  for (const std::vector<std::string_view>& member : definition->members)
    members.push_back(parameter_of(member, source, depth + 1));
  return members;
}

}  // namespace

KernelSignature signature_of(const std::string& kernel, std::string_view text) {
  const std::string name = kernel.substr(0, kernel.find_first_of("<("));
  const std::vector<std::string_view> source = tokens_of(text);
  const std::vector<KernelDefinition> kernels = kernels_in(source);
  if (std::ranges::count(kernels, name, &KernelDefinition::name) != 1) return {};
  const KernelDefinition& own = *std::ranges::find(kernels, name, &KernelDefinition::name);
  KernelSignature signature{.parameters = std::vector<KernelParameter>()};
  for (const Tokens parameter : own.template_parameters)
    signature.template_parameters.emplace_back(declared_name(parameter));
  for (const Tokens declaration : own.parameters) {
    if (std::ranges::any_of(declaration, is_directive)) signature.parameters.reset();
    if (signature.parameters) signature.parameters->push_back(parameter_of(declaration, source));
  }
  return signature;
}

}  // namespace hiptune
