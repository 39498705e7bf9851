// The reading half of problem_file.hpp.
#include "problem/formats/problem_file.hpp"

#include "problem/formats/argument_json.hpp"
#include "problem/formats/file_chain.hpp"
#include "problem/vocabulary.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

std::string text_at(const JsonPlace& place, const std::string& key, const std::string& usual = {}) {
  const std::optional<JsonPlace> found = place.find(key);
  return found ? found->text() : usual;
}

/// Returns what `read` makes of each item.
template <class Read>
auto read_each(const std::vector<JsonPlace>& items, Read read) {
  std::vector<std::invoke_result_t<Read, const JsonPlace&>> list;
  list.reserve(items.size());
  for (const JsonPlace& item : items) list.push_back(std::invoke(read, item));
  return list;
}

NamedExpressions named_expressions(const NamedPlaces& members) {
  NamedExpressions all;
  for (const auto& [name, member] : members) all.emplace_back(name, member.expression());
  return all;
}

Assignment read_sizes(const NamedPlaces& members) {
  Assignment sizes;
  for (const auto& [name, size] : named_expressions(members))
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
  return read_each(launch.items("arguments"), &JsonPlace::text);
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

SourceEdit read_edit(const JsonPlace& place) {
  place.allow_keys({"file", "line", "column", "old", "new", "when"});
  return {
      .file = place.at("file").text(),
      .line = static_cast<std::size_t>(place.at("line").expression().integer({}, 1)),
      .column = static_cast<std::size_t>(expression_at(place, "column").value_or(1).integer({}, 1)),
      .old_text = text_at(place, "old"),
      .new_text = text_at(place, "new"),
      .when = expression_at(place, "when").value_or(1)};
}

OtherCall read_other_call(const JsonPlace& place) {
  place.allow_keys({"arguments", "launch"});
  return {read_each(place.items("arguments"),
                    [](const JsonPlace& item) { return read_argument(item, {}); }),
          read_each(place.items("launch"),
                    [](const JsonPlace& item) { return read_launch(item, false); })};
}

void check_keys(const JsonPlace& file) {
  file.require_format(kProblemFormat);
  file.allow_keys({"$schema",       "format",           "name",        "description", "source",
                   "include_paths", "compiler_options", "sizes",       "cpu_sizes",   "also_check",
                   "inherits",      "precisions",       "definitions", "parameters",  "constraints",
                   "arguments",     "launch",           "reference",   "blas",        "flops",
                   "bytes",         "compile_commands", "choices",     "metrics",     "objective",
                   "extends",       "any_size",         "edits",       "other_calls", "excerpt"});
}

/// Names and paths carry no place, so validate() would blame the last file of a chain for them.
void check_placeless_values(const FileChain& chain, const ProblemDefinition& problem) {
  Vocabulary words(false);
  std::vector<std::string> sizes;
  for (const auto& [name, size] : chain.members("sizes")) {
    words.add_fixed(name, size.where());
    sizes.push_back(name);
  }
  for (const auto& [name, meaning] : chain.members("definitions"))
    words.add_fixed(name, meaning.where());

  NamedPlaces used = chain.members("cpu_sizes");
  for (const JsonPlace& choice : chain.last_with("choices").items("choices"))
    used.emplace_back(choice.text(), choice);
  for (const JsonPlace& check : chain.last_with("also_check").items("also_check"))
    std::ranges::copy(check.members(), std::back_inserter(used));
  for (const auto& [name, place] : used) {
    if (std::ranges::count(sizes, name) == 0) place.fail(unknown_name("size", name, sizes));
  }
  if (problem.objectives.size() > 2)
    chain.last_with("objective").at("objective").fail("give one objective, or two");

  if (problem.origin.is_embedded) return;
  const auto require_file = [&](const JsonPlace& owner, const std::string& key) {
    const std::optional<JsonPlace> place = owner.find(key);
    if (!place) return;
    const Path path = problem.origin.file.parent_path() / place->text();
    if (std::error_code error; !exists(std::filesystem::status(path, error)))
      place->fail(fmt::format("{}: {}", one_line(path.string()), error.message()));
  };
  for (const char* key : {"source", "compile_commands"}) require_file(chain.last_with(key), key);
  for (const JsonPlace& launch : chain.last_with("reference").items("reference"))
    require_file(launch, "source");
}

}  // namespace

void read_problem_keys(const JsonPlace& file, ProblemDefinition& problem) {
  const FileChain chain(file, problem.origin);
  std::ranges::for_each(chain.files(), check_keys);
  const auto has = [&](const char* key) { return chain.has(key); };
  // A later file's value takes the place of an earlier one's, unless the chain joins them.
  const auto last = [&](const char* key) { return chain.last_with(key).find(key); };
  const auto last_items = [&](const char* key) { return chain.last_with(key).items(key); };
  const auto last_text = [&](const char* key) { return text_at(chain.last_with(key), key); };
  // Two problems with one name would share their results, so a name is not inherited.
  if (file.json().contains("name"))
    problem.name = text_at(file, "name", problem.origin.file.stem());
  if (has("description")) problem.description = last_text("description");
  if (has("source")) problem.source = last_text("source");
  if (has("include_paths")) {
    problem.include_paths = read_each(chain.items("include_paths"),
                                      [](const JsonPlace& item) { return Path(item.text()); });
  }
  if (has("compiler_options"))
    problem.compiler_options = read_each(chain.items("compiler_options"), read_compiler_option);
  if (has("compile_commands")) problem.compile_commands = last_text("compile_commands");
  if (has("sizes")) problem.sizes = read_sizes(chain.members("sizes"));
  if (has("cpu_sizes")) problem.cpu_sizes = read_sizes(chain.members("cpu_sizes"));
  if (has("choices")) problem.choices = read_each(last_items("choices"), &JsonPlace::text);
  if (has("also_check")) {
    problem.also_check = read_each(last_items("also_check"), [](const JsonPlace& item) {
      return named_expressions(item.members());
    });
  }
  if (has("excerpt")) problem.excerpt = last("excerpt")->value().truth();
  if (has("any_size")) problem.any_size = last("any_size")->value().truth();
  if (has("inherits")) problem.inherits = read_each(last_items("inherits"), &JsonPlace::text);
  if (has("precisions")) {
    problem.precisions = read_each(last_items("precisions"), [](const JsonPlace& item) {
      return find_precision(item.value().display(), item.where());
    });
  }
  if (has("definitions")) problem.definitions = named_expressions(chain.members("definitions"));
  if (has("parameters")) {
    problem.parameters.clear();
    for (const auto& [name, values] : named_expressions(chain.members("parameters")))
      problem.parameters.push_back({name, values});
  }
  if (has("constraints"))
    problem.constraints = read_each(chain.items("constraints"), &JsonPlace::expression);
  if (has("arguments")) {
    problem.arguments.clear();
    for (const auto& [name, item] : chain.named_items("arguments"))
      problem.arguments.push_back(read_argument(item, problem.parameters));
  }
  if (has("launch")) {
    problem.launches = read_each(last_items("launch"),
                                 [](const JsonPlace& item) { return read_launch(item, false); });
  }
  if (has("edits")) problem.edits = read_each(last_items("edits"), read_edit);
  if (has("other_calls"))
    problem.other_calls = read_each(last_items("other_calls"), read_other_call);
  if (has("reference")) problem.reference = read_reference(last("reference"));
  if (has("blas")) problem.blas = read_blas(last("blas"));
  if (has("flops")) problem.flops = expression_at(chain.last_with("flops"), "flops");
  if (has("bytes")) problem.bytes = expression_at(chain.last_with("bytes"), "bytes");
  if (has("metrics")) problem.metrics = named_expressions(chain.members("metrics"));
  if (has("objective")) problem.objectives = read_each(last_items("objective"), &JsonPlace::text);
  if (chain.files().size() > 1) check_placeless_values(chain, problem);
}

}  // namespace hiptune
