#include "problem/definition_hash.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "model/built_in_names.hpp"
#include "source/directives.hpp"
#include "support/file_hashes.hpp"
#include "support/json.hpp"

namespace hiptune {
namespace {

std::string optional_text(const std::optional<Expression>& expression) {
  return expression ? expression->text() : "";
}

std::string content_text(const std::optional<Content>& content) {
  if (!content) return {};
  if (const auto* file = std::get_if<DataFile>(&*content)) return file_hash(file->path);
  const auto* element = std::get_if<Expression>(&*content);
  return element != nullptr ? element->text() : std::get<Data>(*content).hash();
}

/// Returns how a buffer is checked.
Json checks_of(const BufferArgument& buffer) {
  const ToleranceRule& tolerance = buffer.tolerance;
  Json json =
      Json::array({optional_text(tolerance.relative), optional_text(tolerance.absolute),
                   optional_text(tolerance.terms),
                   tolerance.accumulator ? name_of(*tolerance.accumulator) : "", buffer.any_order,
                   buffer.is_compared, content_text(buffer.expected), buffer.content.has_value()});
  for (const FillRule& fill : buffer.fills)
    json.push_back({fill.low.text(), optional_text(fill.high), optional_text(fill.step)});
  return json;
}

Json arguments_of(const ValidatedProblem& problem) {
  const Scope facts = built_in_names({}, {});
  const auto is_fact = [&](const std::string& name) { return facts.contains(name); };
  Json json = Json::array();
  for (Argument argument : problem.arguments) {
    auto* const scalar = std::get_if<ScalarArgument>(&argument.kind);
    if (scalar != nullptr && std::ranges::all_of(scalar->value.names(), is_fact))
      scalar->value = {};
    // Two precisions tell the type `real` from any fixed one.
    json.push_back(text_of(argument, ElementType::float32) +
                   text_of(argument, ElementType::float64));
    if (const auto* buffer = argument.as<BufferArgument>()) json.push_back(checks_of(*buffer));
  }
  return json;
}

void add_limits(std::string_view text, std::vector<std::int64_t>& limits) {
  constexpr std::size_t kMostLimits = 16;
  for (const std::string_view token : tokens_of(text)) {
    if (const auto definition = directive(token, "define")) add_limits(*definition, limits);
    const bool is_hexadecimal = token.starts_with("0x");
    std::uint32_t number = 0;
    const char* const end = token.data() + token.size();
    const char* const rest = std::from_chars(token.data() + (is_hexadecimal ? 2 : 0), end, number,
                                             is_hexadecimal ? 16 : 10)
                                 .ptr;
    const bool is_whole = std::string_view(rest, end).find_first_not_of("uUlL") == token.npos;
    // The classes of sizes already end at each small number and at each power of two.
    if (is_whole && number > 8 && !std::has_single_bit(number) && limits.size() < kMostLimits &&
        std::ranges::count(limits, number) == 0)
      limits.push_back(number);
  }
}

}  // namespace

std::string text_of(const std::vector<LaunchRule>& launches) {
  Json json = Json::array();
  for (const LaunchRule& launch : launches) {
    json.push_back({launch.kernel, *launch.arguments, launch.shared_bytes.text(),
                    launch.when ? launch.when->text() : "",
                    launch.repeat ? launch.repeat->text() : "", launch.block.size()});
    for (const auto* dimensions : {&launch.block, &launch.grid}) {
      for (const Expression& dimension : *dimensions) json.back().push_back(dimension.text());
    }
    if (!launch.timed) json.back().push_back("not timed");
    if (launch.cooperative) json.back().push_back("cooperative");
    for (const Expression& dimension : launch.cluster)
      json.back().push_back("cluster " + dimension.text());
  }
  return json_text(json);
}

std::string text_of(const Argument& argument, ElementType real) {
  const auto* scalar = argument.as<ScalarArgument>();
  const auto* buffer = argument.as<BufferArgument>();
  const Expression amount = scalar != nullptr   ? scalar->value
                            : buffer != nullptr ? buffer->count
                                                : Expression();
  const std::optional<Role> role = role_of(argument);
  std::string text =
      fmt::format("{} {} {} {}\n", argument.name, name_of(element_type_of(argument, real)),
                  role ? name_of(*role) : "", amount.text());
  if (buffer != nullptr) text += buffer->symbol + buffer->type_parameter;
  if (argument.as<NullArgument>() != nullptr) text += "null";
  if (const auto* pointer = argument.as<PointerArgument>())
    text += json_text({pointer->buffer, pointer->offset});
  if (const auto* table = argument.as<PointerTableArgument>()) text += json_text(table->buffers);
  if (const auto* texture = argument.as<TextureArgument>()) {
    text += json_text({texture->buffer, texture->width.value_or(0).text(),
                       texture->height.value_or(0).text(), texture->channels});
  }
  if (const auto* structure = argument.as<StructArgument>()) {
    for (const StructField& field : structure->fields)
      text += json_text({field.member, field.argument, field.offset});
  }
  if (const auto* map = argument.as<TensorMapArgument>()) {
    text += map->buffer + ' ' + map->swizzle_bytes.text();
    for (const auto* list : {&map->shape, &map->strides, &map->box}) {
      for (const Expression& item : *list) text += '\n' + item.text();
    }
  }
  return text;
}

std::string text_of(const std::vector<CompilerOptionRule>& options) {
  std::string text;
  for (const CompilerOptionRule& option : options)
    text += json_text({option.text, optional_text(option.when)});
  return text;
}

std::string text_of_edits_and_other_calls(const ValidatedProblem& problem) {
  std::string text;
  for (const SourceEdit& edit : problem.edits)
    text += json_text(
        {edit.file.filename().string(), edit.line, edit.column, edit.new_text, edit.when.text()});
  for (const OtherCall& call : problem.other_calls) {
    text += text_of(call.launches);
    for (const Argument& argument : call.arguments) text += text_of(argument, ElementType::float32);
  }
  return text;
}

std::string definition_hash_of(const ValidatedProblem& problem) {
  Json json = Json::array({problem.source_hash(), text_of(problem.compiler_options),
                           text_of(problem.launches), arguments_of(problem), problem.choices,
                           problem.any_size, describe(problem.origin.default_values)});
  for (const auto& [name, values] : problem.parameters) json.push_back(name + ' ' + values.text());
  for (const Expression& constraint : problem.constraints) json.push_back(constraint.text());
  for (const NamedExpressions& sizes : problem.also_check) {
    for (const auto& [name, size] : sizes) json.push_back(name + '=' + size.text());
  }
  if (const std::string more = text_of_edits_and_other_calls(problem); !more.empty())
    json.push_back(more);
  if (problem.reference)
    json.push_back(problem.source_of_reference().hash + text_of(problem.reference->launches));
  if (problem.host.reference || problem.host.callback)
    json.push_back("the function " + problem.host.reference_identity);
  if (const std::optional<ExternalCompiler>& compiler = problem.host.compiler)
    json.push_back(compiler->identity + compiler->variant);
  return content_hash(json_text(json));
}

std::vector<std::int64_t> limits_in(const ValidatedProblem& problem) {
  std::vector<std::int64_t> limits;
  if (problem.any_size) return limits;
  add_limits(problem.kernel_source.whole_text(), limits);
  for (const CompilerOptionRule& option : problem.compiler_options) add_limits(option.text, limits);
  for (const LaunchRule& launch : problem.launches) {
    for (const auto* dimensions : {&launch.block, &launch.grid}) {
      for (const Expression& dimension : *dimensions) add_limits(dimension.text(), limits);
    }
  }
  std::ranges::sort(limits);
  return limits;
}

}  // namespace hiptune
