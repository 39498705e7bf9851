#include "init/reader/templates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "init/reader/settings.hpp"
#include "support/text.hpp"

namespace hiptune::reader {
namespace {

std::vector<CXCursor> template_parameters(CXCursor kernel) {
  std::vector<CXCursor> parameters = children_of(kernel);
  std::erase_if(parameters, [](CXCursor child) {
    return child.kind < CXCursor_TemplateTypeParameter ||
           child.kind > CXCursor_TemplateTemplateParameter;
  });
  return parameters;
}

bool is_integer_parameter(CXCursor parameter) {
  const CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(parameter)).kind;
  return parameter.kind == CXCursor_NonTypeTemplateParameter && kind >= CXType_Bool &&
         kind < CXType_Int128;
}

bool is_pack(CXCursor parameter) {
  return printed(parameter, Printing::signature).find("...") != std::string::npos;
}

bool has_default(CXCursor parameter) {
  return printed(parameter, Printing::signature).find(" = ") != std::string::npos;
}

/// Splits the list that `text` starts with, as in "<float, Pair<1, 2>>(int)". clang prints a pack
/// as a list of its own.
std::vector<std::string> split_template_arguments(std::string_view text) {
  std::vector<std::string> arguments;
  std::size_t start = 1;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '<' || text[at] == '(') ++depth;
    if (text[at] == '>' || text[at] == ')') --depth;
    if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
    const std::string_view one = trimmed(text.substr(start, at - start));
    if (one.starts_with('<')) {
      std::ranges::move(split_template_arguments(one), std::back_inserter(arguments));
    } else if (!one.empty()) {
      arguments.emplace_back(one);
    }
    start = at + 1;
    if (depth == 0) break;
  }
  return arguments;
}

/// Only AMD's headers have the template behind float4, and every backend has float4.
std::string with_portable_vectors(const std::string& text) {
  static const std::regex kVector(R"(HIP_vector_type<(u?)(?:nsigned )?(\w+), (\d)U?>)");
  return std::regex_replace(text, kVector, "$1$2$3");
}

/// libclang does not show explicit instantiations, so these are read from the text. The compiler
/// then tries them like any guess.
std::vector<std::string> explicit_instantiations(CXCursor kernel, const TranslationUnit& unit) {
  const std::regex instantiation(R"(template\s+(?:__global__\s+)?void\s+(?:__global__\s+)?)" +
                                 spelling_of(kernel) + R"(\s*(<[^;(\n]{1,300}>))");
  const std::string_view text = text_of(unit.get(), unit.main_file());
  std::cmatch match;
  if (!std::regex_search(text.begin(), text.end(), match, instantiation)) return {};
  return {qualified_name(kernel) + match[1].str()};
}

struct Guess {
  std::string_view type;
  /// With 0 each number is guessed from its name.
  std::int64_t number;
  /// An enum gets the value at this place in its list, or else its last.
  std::size_t enumerator;
};

std::optional<std::string> guessed_argument(CXCursor parameter, const Guess& guess) {
  if (parameter.kind == CXCursor_TemplateTypeParameter) return std::string(guess.type);
  const CXType type = clang_getCanonicalType(clang_getCursorType(parameter));
  if (type.kind == CXType_Bool) return "false";
  if (is_integer_parameter(parameter))
    return std::to_string(guess.number != 0 ? guess.number : usual_value(spelling_of(parameter)));
  if (type.kind != CXType_Enum) return std::nullopt;
  std::vector<CXCursor> values = children_of(clang_getTypeDeclaration(type));
  std::erase_if(values, [](CXCursor child) { return child.kind != CXCursor_EnumConstantDecl; });
  if (values.empty()) return std::nullopt;
  return fmt::format(
      "{}({})", qualified_name(clang_getTypeDeclaration(type)),
      clang_getEnumConstantDeclValue(values[std::min(guess.enumerator, values.size() - 1)]));
}

}  // namespace

std::vector<std::string> guessed_instantiations(CXCursor kernel, const TranslationUnit& unit) {
  std::vector<CXCursor> parameters = template_parameters(kernel);
  while (!parameters.empty() && (has_default(parameters.back()) || is_pack(parameters.back())))
    parameters.pop_back();
  std::vector<std::string> names = explicit_instantiations(kernel, unit);
  constexpr std::array kTypes{"float", "int", "__half"};
  for (std::size_t kind = 0; kind < kTypes.size(); ++kind) {
    for (const std::int64_t number : {0, 32, 64, 128, 16, 8, 4, 2}) {
      std::vector<std::string> arguments;
      for (const CXCursor parameter : parameters) {
        const std::optional<std::string> argument =
            guessed_argument(parameter, {kTypes[kind], number, kind});
        if (!argument) return names;
        arguments.push_back(*argument);
      }
      std::string name = fmt::format("{}<{}>", qualified_name(kernel), fmt::join(arguments, ", "));
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
  }
  return names;
}

std::optional<InstantiationName> name_of_instantiation(CXCursor kernel, CXCursor function) {
  InstantiationName name{.text = qualified_name(kernel)};
  if (kernel.kind != CXCursor_FunctionTemplate) return name;
  const std::string signature = with_portable_vectors(printed(function, Printing::signature));
  const std::size_t start = signature.find(spelling_of(kernel) + '<', signature.find("void"));
  if (start == std::string::npos) return std::nullopt;
  std::vector<std::string> arguments =
      split_template_arguments(std::string_view(signature).substr(signature.find('<', start)));
  const std::vector<CXCursor> parameters = template_parameters(kernel);
  for (unsigned i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
    if (is_pack(parameters[i])) break;
    if (!is_integer_parameter(parameters[i]) || spelling_of(parameters[i]).empty()) continue;
    arguments[i] = spelling_of(parameters[i]);
    const bool is_flag =
        clang_getCanonicalType(clang_getCursorType(parameters[i])).kind == CXType_Bool;
    const std::int64_t value = clang_Cursor_getTemplateArgumentValue(function, i);
    // A bool is one bit wide, so true comes as -1.
    name.settings.push_back({.name = arguments[i], .value = is_flag ? std::abs(value) : value});
  }
  name.text += fmt::format("<{}>", fmt::join(arguments, ", "));
  static const std::regex kNameless(R"(\((lambda|unnamed|anonymous) )");
  if (std::regex_search(name.text, kNameless)) return std::nullopt;
  return name;
}

std::string parameter_list_of(CXCursor function) {
  const std::string type = spelling_of(clang_getCanonicalType(clang_getCursorType(function)));
  return with_portable_vectors(type.substr(type.find('(')));
}

}  // namespace hiptune::reader
