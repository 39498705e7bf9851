#include "hiptune/problem.hpp"

#include <algorithm>

#include "problem/argument_validation.hpp"
#include "problem_files/argument_json.hpp"
#include "problem_files/draft.hpp"
#include "problem_files/problem_file.hpp"
#include "problem_files/t1.hpp"
#include "support/installation.hpp"
#include "support/names.hpp"

namespace hiptune {
namespace {

LaunchRule launch_rule(const Problem::Launch& launch, const std::string& where) {
  LaunchRule rule{.kernel = launch.kernel,
                  .shared_bytes = Expression::from(launch.shared_bytes, where + ".shared_bytes"),
                  .when = Expression::from(launch.when, where + ".when"),
                  .where = where};
  for (const Value& side : launch.block)
    rule.block.push_back(Expression::from(side, where + ".block"));
  for (const Value& side : launch.grid)
    rule.grid.push_back(Expression::from(side, where + ".grid"));
  if (!launch.arguments.empty()) rule.arguments = launch.arguments;
  return rule;
}

/// Replaces the value of that name where it stands, or else appends it.
template <class Entry, class Content>
void set_named(std::vector<Entry>& entries, const std::string& name, Content content) {
  for (auto& [own_name, own_content] : entries) {
    if (own_name != name) continue;
    own_content = std::move(content);
    return;
  }
  entries.push_back({name, std::move(content)});
}

/// Reads only the keys that differ, so that all other members keep what JSON cannot hold.
void read_changes(const Json& before, const Json& after, ProblemDefinition& problem) {
  Json changes = Json::object();
  for (const auto& member : before.items()) {
    if (!after.contains(member.key())) changes[member.key()] = nullptr;
  }
  for (const auto& member : after.items()) {
    if (before.value(member.key(), Json()) != member.value())
      changes[member.key()] = member.value();
  }
  read_problem_keys({changes, problem.origin.file}, problem);
}

/// Reads the patched T1 file anew, and then makes again the changes that setters had made.
void patch_t1(const Json& patch, std::string& text, ProblemDefinition& problem) {
  const Path file = problem.origin.file;
  Json t1 = parse_json(text, file.string());
  const Json edits = Json::diff(problem_json(read_t1({t1, file}, file)), problem_json(problem));
  t1.merge_patch(patch);
  ProblemDefinition patched = read_t1({t1, file}, file);
  const Json unedited = problem_json(patched);
  try {
    read_changes(unedited, unedited.patch(edits), patched);
  } catch (const Json::exception&) {
    throw InputError(
        fmt::format("{}: the patch removes what was changed before it", file.string()));
  }
  patched.host = std::move(problem.host);
  problem = std::move(patched);
  text = json_text(t1);
}

/// Moves T1's own keys out of a patch.
Json take_t1_keys(Json& patch) {
  Json taken = Json::object();
  for (const char* key :
       {"General", "ConfigurationSpace", "KernelSpecification", "Search", "Budget"}) {
    if (!patch.contains(key)) continue;
    taken[key] = std::move(patch[key]);
    patch.erase(key);
  }
  return taken;
}

}  // namespace

/// A chain of setters is one statement, so its first fault is kept until the problem is used.
template <class Change>
Problem& Problem::change(const Change& change) {
  try {
    change();
  } catch (const InputError&) {
    if (!fault_) fault_ = std::current_exception();
  }
  return *this;
}

std::string Problem::place(std::string_view key) const {
  const Path& file = definition_.origin.file;
  return fmt::format("{}: {}", file.empty() ? definition_.name : file.string(), one_line(key));
}

Problem::Problem(const std::string& name, const std::filesystem::path& source)
    : definition_{.name = name, .source = source, .origin = {.file = name}} {}

Problem Problem::parse(std::string_view text, const ProblemOrigin& origin) {
  const Json json = parse_json(text, origin.file.string());
  const JsonPlace file(json, origin.file);
  Problem problem(ProblemDefinition{.name = origin.file.stem(), .origin = origin});
  problem.change([&] {
    if (is_t1(file)) {
      problem.definition_ = read_t1(file, origin.file);
      problem.t1_text_ = text;
    } else {
      file.require_format(kProblemFormat);
      read_problem_keys(file, problem.definition_);
    }
  });
  return problem;
}

Draft Problem::draft(const DraftRequest& request) { return draft_problem(request); }

std::string Problem::file_text() const {
  Json json{{"$schema", (installation_folder() / "share/hiptune/problem.schema.json").string()}};
  json.update(problem_json(definition()));
  return problem_file_text(json);
}

Problem& Problem::size(const std::string& name, std::int64_t value) {
  set_named(definition_.sizes, name, Value(value));
  return *this;
}

Problem& Problem::also_check(const Assignment& sizes) {
  return change([&] {
    NamedExpressions rules;
    for (const auto& [name, size] : sizes)
      rules.emplace_back(name, Expression::from(size, place("also_check." + name)));
    definition_.also_check.push_back(std::move(rules));
  });
}

Problem& Problem::parameter(const std::string& name, const Value::List& values) {
  set_named(definition_.parameters, name, Expression::constant(values));
  return *this;
}

Problem& Problem::constraint(const std::string& expression) {
  std::vector<Expression>& all = definition_.constraints;
  return change(
      [&] { all.emplace_back(expression, place(fmt::format("constraints[{}]", all.size()))); });
}

Problem& Problem::argument(Argument argument) {
  // A T1 launch lists its arguments, and the new one is meant for it too.
  if (definition_.origin.is_t1 && !definition_.launches.empty() &&
      definition_.launches[0].arguments)
    definition_.launches[0].arguments->push_back(argument.name);
  definition_.arguments.push_back(std::move(argument));
  return *this;
}

Problem& Problem::scalar(const std::string& name, const std::string& type, const Value& value) {
  const std::string where = place(fmt::format("arguments[{}]", definition_.arguments.size()));
  return change([&] {
    argument({name, ScalarArgument{type_named(type, where + ".type"),
                                   Expression::from(value, where + ".value")}});
  });
}

Problem& Problem::buffer(const std::string& name, const std::string& type, const Value& count,
                         const std::string& role) {
  const std::string where = place(fmt::format("arguments[{}]", definition_.arguments.size()));
  const bool is_parameter = is_type_parameter(type, definition_.parameters);
  return change([&] {
    argument({name, BufferArgument{.type = is_parameter ? kReal : type_named(type, where + ".type"),
                                   .count = Expression::from(count, where + ".count"),
                                   .role = from_name<Role>(role, "role", where + ".role"),
                                   .type_parameter = is_parameter ? type : ""}});
  });
}

Problem& Problem::array(const std::string& buffer, ArrayRule rule) {
  return change([&] {
    require_argument(definition_, buffer, "buffer", place("arguments"));
    auto* const own = std::get_if<BufferArgument>(
        &std::ranges::find(definition_.arguments, buffer, &Argument::name)->kind);
    if (own == nullptr || own->array || rule.rank < 0)
      throw InputError(place(buffer) + ": only a buffer becomes an array, once, and with a rank");
    own->array = rule;
    own->count = Expression(buffer + ".size");
    NamedExpressions names;
    std::string elements = "1";
    for (int axis = rule.rank - 1; axis >= 0; --axis) {
      const std::string extent = extent_name(buffer, axis);
      const std::string stride = stride_name(buffer, axis);
      if (!rule.is_strided) names.emplace_back(stride, elements);
      names.emplace_back(extent_name(buffer, axis - rule.rank), extent);
      names.emplace_back(stride_name(buffer, axis - rule.rank), stride);
      elements += " * " + extent;
    }
    names.emplace_back(buffer + ".size", elements);
    definition_.definitions.insert(definition_.definitions.begin(), names.begin(), names.end());
    for (int axis = 0; axis < rule.rank; ++axis) size(extent_name(buffer, axis), 1);
    for (int axis = 0; rule.is_strided && axis < rule.rank; ++axis)
      size(stride_name(buffer, axis), 1);
  });
}

Problem& Problem::content(const std::string& buffer, Data data) {
  definition_.host.contents[buffer] = std::move(data);
  return *this;
}

Problem& Problem::prepared_input(const std::string& name, const std::string& type) {
  const std::string where = place(fmt::format("arguments[{}].type", definition_.arguments.size()));
  return change([&] { argument({name, PreparedArgument{type_named(type, where)}}); });
}

Problem& Problem::launch(const Launch& launch) {
  std::vector<LaunchRule>& all = definition_.launches;
  return change(
      [&] { all.push_back(launch_rule(launch, place(fmt::format("launch[{}]", all.size())))); });
}

Problem& Problem::reference(const Launch& launch) {
  if (!definition_.reference) definition_.reference = ReferenceRule{};
  std::vector<LaunchRule>& all = definition_.reference->launches;
  return change(
      [&] { all.push_back(launch_rule(launch, place(fmt::format("reference[{}]", all.size())))); });
}

Problem& Problem::reference(HostReference function) {
  definition_.host.reference = std::move(function);
  definition_.reference.reset();
  return *this;
}

Problem& Problem::prepare(Preparer function, std::vector<std::string> names) {
  definition_.host.prepare = std::move(function);
  definition_.host.prepared_names = std::move(names);
  return *this;
}

Problem& Problem::derive(Deriver function, std::vector<std::string> names) {
  definition_.host.derive = std::move(function);
  definition_.host.derived_names = std::move(names);
  return *this;
}

Problem& Problem::summary(Summariser function) {
  definition_.host.summarise = std::move(function);
  return *this;
}

Problem& Problem::flops(const Value& amount) {
  return change([&] { definition_.flops = Expression::from(amount, place("flops")); });
}

Problem& Problem::bytes(const Value& amount) {
  return change([&] { definition_.bytes = Expression::from(amount, place("bytes")); });
}

Problem& Problem::patch(std::string_view json) {
  Json patch = parse_json(json, "the patch");
  return change([&] {
    if (!patch.is_object()) throw InputError(place("a patch is a JSON object"));
    if (const Json own = t1_text_.empty() ? Json() : take_t1_keys(patch); !own.empty())
      patch_t1(own, t1_text_, definition_);
    const Json before = problem_json(definition_);
    Json after = before;
    after.merge_patch(patch);
    read_changes(before, after, definition_);
  });
}

}  // namespace hiptune
