// What the public interface tells about a problem's source.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "hiptune/problem.hpp"
#include "problem/validated_problem.hpp"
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

/// Gives `read` the one plain definition of the first launch's kernel, if there is one.
template <class Read>
void with_kernel(const Problem& problem, const Read& read) {
  const ValidatedProblem validated = validate(problem.definition());
  const std::string& launched = validated.launches[0].kernel;
  const std::string name = launched.substr(0, launched.find_first_of("<("));
  const std::vector<std::string_view> source = tokens_of(validated.kernel_source.whole_text());
  const std::vector<KernelDefinition> kernels = kernels_in(source);
  if (std::ranges::count(kernels, name, &KernelDefinition::name) == 1)
    read(*std::ranges::find(kernels, name, &KernelDefinition::name), source);
}

}  // namespace

std::string Problem::source_hash() const { return validate(definition()).source_hash(); }

std::optional<std::vector<KernelParameter>> kernel_parameters(const Problem& problem) {
  std::optional<std::vector<KernelParameter>> parameters;
  with_kernel(problem, [&](const KernelDefinition& kernel, Tokens source) {
    std::vector<KernelParameter> all;
    for (const Tokens declaration : kernel.parameters) {
      if (std::ranges::any_of(declaration, is_directive)) return;
      all.push_back(parameter_of(declaration, source));
    }
    parameters = std::move(all);
  });
  return parameters;
}

std::vector<std::string> kernel_template_parameters(const Problem& problem) {
  std::vector<std::string> names;
  with_kernel(problem, [&](const KernelDefinition& kernel, Tokens /*source*/) {
    for (const Tokens parameter : kernel.template_parameters)
      names.emplace_back(declared_name(parameter));
  });
  return names;
}

}  // namespace hiptune
