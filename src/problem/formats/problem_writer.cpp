// The writing half of problem_file.hpp.
#include <fmt/core.h>

#include "problem/formats/argument_json.hpp"
#include "problem/formats/problem_file.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

template <class Pairs>
Json object_of_expressions(const Pairs& pairs) {
  Json object = Json::object();
  for (const auto& [name, expression] : pairs) object[name] = expression;
  return object;
}

Json launch_json(const LaunchRule& launch) {
  Json json = without_empty_members(
      {{"kernel", launch.kernel},
       {"block", launch.block},
       {"grid", launch.grid},
       {"shared_bytes", launch.shared_bytes.text() == "0" ? Json() : Json(launch.shared_bytes)},
       {"when", launch.when},
       {"repeat", launch.repeat},
       {"timed", launch.timed ? Json() : Json(false)},
       {"cooperative", launch.cooperative ? Json(true) : Json()},
       {"cluster", launch.cluster}});
  // An empty list is not the default, which is all arguments.
  if (launch.arguments) json["arguments"] = *launch.arguments;
  return json;
}

/// A single launch stands without brackets, so that a merge patch can change one of its keys.
Json launches_json(const std::vector<LaunchRule>& launches,
                   const std::optional<std::filesystem::path>& source = {}) {
  Json list = Json::array();
  for (const LaunchRule& launch : launches) list.push_back(launch_json(launch));
  if (source) list[0]["source"] = source->string();
  return list.size() == 1 ? list[0] : list;
}

std::string on_one_line(const Json& json) {
  if (!json.is_structured()) return json_text(json);
  std::string text;
  for (const auto& item : json.items()) {
    if (!text.empty()) text += ", ";
    if (json.is_object()) text += json_text(item.key()) + ": ";
    text += on_one_line(item.value());
  }
  return json.is_object() ? '{' + text + '}' : '[' + text + ']';
}

}  // namespace

Json problem_json(const ProblemDefinition& problem) {
  Json includes;
  for (const std::filesystem::path& path : problem.include_paths) includes.push_back(path.string());
  Json options;
  for (const auto& [text, when] : problem.compiler_options)
    options.push_back(when ? Json{{"option", text}, {"when", *when}} : Json(text));
  Json also_check;
  for (const NamedExpressions& sizes : problem.also_check)
    also_check.push_back(object_of_expressions(sizes));
  Json precisions;
  for (const Precision& precision : problem.precisions) precisions.push_back(precision.name);
  Json blas;
  if (problem.blas)
    blas = {{"routine", problem.blas->kernel}, {"arguments", problem.blas->arguments}};
  Json edits;
  for (const SourceEdit& edit : problem.edits)
    edits.push_back(without_empty_members({{"file", edit.file.string()},
                                           {"line", edit.line},
                                           {"column", edit.column},
                                           {"old", edit.old_text},
                                           {"new", edit.new_text},
                                           {"when", edit.when}}));
  Json other_calls;
  for (const OtherCall& call : problem.other_calls)
    other_calls.push_back(
        {{"arguments", call.arguments}, {"launch", launches_json(call.launches)}});
  const std::optional<ReferenceRule>& reference = problem.reference;
  Json json = without_empty_members(
      {{"format", kProblemFormat},
       {"name", problem.name == problem.origin.file.stem() ? "" : problem.name},
       {"description", problem.description},
       {"source", problem.source.string()},
       {"include_paths", includes},
       {"compiler_options", options},
       {"compile_commands", problem.compile_commands.string()},
       {"sizes", object_of(problem.sizes)},
       {"cpu_sizes", object_of(problem.cpu_sizes)},
       {"choices", problem.choices},
       {"also_check", also_check},
       {"excerpt", problem.excerpt ? Json(true) : Json()},
       {"any_size", problem.any_size ? Json(true) : Json()},
       {"inherits", problem.inherits},
       {"precisions", precisions},
       {"definitions", object_of_expressions(problem.definitions)},
       {"parameters", object_of_expressions(problem.parameters)},
       {"constraints", problem.constraints},
       {"edits", edits},
       {"arguments", problem.arguments},
       {"launch", launches_json(problem.launches)},
       {"reference", reference ? launches_json(reference->launches, reference->source) : Json()},
       {"other_calls", other_calls},
       {"blas", blas},
       {"flops", problem.flops},
       {"bytes", problem.bytes},
       {"metrics", object_of_expressions(problem.metrics)},
       {"objective", problem.objectives}});
  // The schema requires these two, even where they are empty.
  json.emplace("parameters", Json::object());
  json.emplace("arguments", Json::array());
  return json;
}

std::string problem_file_text(const Json& problem) {
  std::string text;
  for (const auto& member : problem.items()) {
    text += fmt::format("{}\n  {}: ", text.empty() ? "{" : ",", json_text(member.key()));
    if ((member.key() != "arguments" && member.key() != "edits" && member.key() != "other_calls") ||
        member.value().empty()) {
      text += on_one_line(member.value());
      continue;
    }
    for (const Json& argument : member.value())
      text += (text.ends_with(' ') ? "[\n    " : ",\n    ") + on_one_line(argument);
    text += "\n  ]";
  }
  return text + "\n}\n";
}

}  // namespace hiptune
