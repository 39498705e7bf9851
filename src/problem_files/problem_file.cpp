// The reading half of problem_file.hpp.
#include "problem_files/problem_file.hpp"

#include "problem_files/argument_json.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

std::string text_at(const JsonPlace& place, const std::string& key, const std::string& usual = {}) {
  const std::optional<JsonPlace> found = place.find(key);
  return found ? found->text() : usual;
}

/// Returns what `read` makes of each item under the key.
template <class Read>
auto list_at(const JsonPlace& place, const std::string& key, Read read) {
  std::vector<std::invoke_result_t<Read, const JsonPlace&>> list;
  for (const JsonPlace& item : place.items(key)) list.push_back(std::invoke(read, item));
  return list;
}

NamedExpressions named_expressions(const std::optional<JsonPlace>& place) {
  NamedExpressions all;
  if (!place) return all;
  for (const auto& [name, member] : place->members()) all.emplace_back(name, member.expression());
  return all;
}

Assignment sizes_at(const JsonPlace& file, const std::string& key) {
  Assignment sizes;
  for (const auto& [name, size] : named_expressions(file.find(key)))
    sizes.emplace_back(name, size.integer({}, 1));
  return sizes;
}

CompilerOptionRule read_compiler_option(const JsonPlace& place) {
  if (!place.json().is_object()) return {.text = place.text()};
  place.allow_keys({"option", "when"});
  return {.text = place.at("option").text(), .when = place.at("when").expression()};
}

std::optional<std::vector<std::string>> argument_names(const JsonPlace& launch) {
  if (!launch.find("arguments")) return std::nullopt;
  return list_at(launch, "arguments", &JsonPlace::text);
}

LaunchRule read_launch(const JsonPlace& place, bool may_have_source) {
  std::vector<std::string> keys{"kernel", "block",  "grid",        "shared_bytes", "arguments",
                                "when",   "repeat", "cooperative", "cluster",      "timed"};
  if (may_have_source) keys.emplace_back("source");
  place.allow_keys(keys);
  return {.kernel = place.at("kernel").text(),
          .block = expressions_at(place, "block"),
          .grid = expressions_at(place, "grid"),
          .shared_bytes = expression_at(place, "shared_bytes").value_or(Expression()),
          .arguments = argument_names(place),
          .when = expression_at(place, "when"),
          .repeat = expression_at(place, "repeat"),
          .cooperative = place.value_or("cooperative", false),
          .cluster = expressions_at(place, "cluster"),
          .timed = place.value_or("timed", true),
          .where = place.where()};
}

std::optional<ReferenceRule> read_reference(const std::optional<JsonPlace>& place) {
  if (!place) return std::nullopt;
  ReferenceRule reference;
  for (const JsonPlace& item : place->items()) {
    reference.launches.push_back(read_launch(item, reference.launches.empty()));
    if (const auto source = item.find("source")) reference.source = source->text();
  }
  return reference;
}

std::optional<LaunchRule> read_blas(const std::optional<JsonPlace>& place) {
  if (!place) return std::nullopt;
  place->allow_keys({"routine", "arguments"});
  return LaunchRule{.kernel = place->at("routine").text(), .arguments = argument_names(*place)};
}

}  // namespace

void read_problem_keys(const JsonPlace& file, ProblemDefinition& problem) {
  const auto has = [&](const char* key) { return file.json().contains(key); };
  if (has("format")) file.require_format(kProblemFormat);
  file.allow_keys({"$schema",       "format",           "name",        "description", "source",
                   "include_paths", "compiler_options", "sizes",       "cpu_sizes",   "also_check",
                   "inherits",      "precisions",       "definitions", "parameters",  "constraints",
                   "arguments",     "launch",           "reference",   "blas",        "flops",
                   "bytes",         "compile_commands", "choices",     "metrics",     "objective"});
  if (has("name")) problem.name = text_at(file, "name", problem.origin.file.stem());
  if (has("description")) problem.description = text_at(file, "description");
  if (has("source")) problem.source = text_at(file, "source");
  if (has("include_paths")) {
    problem.include_paths = list_at(file, "include_paths", [](const JsonPlace& item) {
      return std::filesystem::path(item.text());
    });
  }
  if (has("compiler_options"))
    problem.compiler_options = list_at(file, "compiler_options", read_compiler_option);
  if (has("compile_commands")) problem.compile_commands = text_at(file, "compile_commands");
  if (has("sizes")) problem.sizes = sizes_at(file, "sizes");
  if (has("cpu_sizes")) problem.cpu_sizes = sizes_at(file, "cpu_sizes");
  if (has("choices")) problem.choices = list_at(file, "choices", &JsonPlace::text);
  if (has("also_check")) problem.also_check = list_at(file, "also_check", named_expressions);
  if (has("inherits")) problem.inherits = list_at(file, "inherits", &JsonPlace::text);
  if (has("precisions")) {
    problem.precisions = list_at(file, "precisions", [](const JsonPlace& item) {
      return find_precision(item.value().display(), item.where());
    });
  }
  if (has("definitions")) problem.definitions = named_expressions(file.find("definitions"));
  if (has("parameters")) {
    problem.parameters.clear();
    for (const auto& [name, values] : named_expressions(file.find("parameters")))
      problem.parameters.push_back({name, values});
  }
  if (has("constraints")) problem.constraints = expressions_at(file, "constraints");
  if (has("arguments")) {
    problem.arguments = list_at(file, "arguments", [&](const JsonPlace& item) {
      return read_argument(item, problem.parameters);
    });
  }
  if (has("launch")) {
    problem.launches =
        list_at(file, "launch", [](const JsonPlace& item) { return read_launch(item, false); });
  }
  if (has("reference")) problem.reference = read_reference(file.find("reference"));
  if (has("blas")) problem.blas = read_blas(file.find("blas"));
  if (has("flops")) problem.flops = expression_at(file, "flops");
  if (has("bytes")) problem.bytes = expression_at(file, "bytes");
  if (has("metrics")) problem.metrics = named_expressions(file.find("metrics"));
  if (has("objective")) problem.objectives = list_at(file, "objective", &JsonPlace::text);
}

}  // namespace hiptune
