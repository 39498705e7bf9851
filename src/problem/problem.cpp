#include "hiptune/problem.hpp"

#include <algorithm>

#include "problem/argument_validation.hpp"
#include "problem/formats/argument_json.hpp"
#include "problem/formats/problem_file.hpp"
#include "problem/formats/t1.hpp"
#include "source/signatures.hpp"
#include "support/enum_names.hpp"
#include "support/installation.hpp"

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

KernelSignature first_signature(const Problem& problem) {
  const ValidatedProblem validated = validate(problem.definition());
  return signature_of(validated.launches[0].kernel, validated.kernel_source.whole_text());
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
    } else {
      read_problem_keys(file, problem.definition_);
    }
  });
  return problem;
}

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

std::string Problem::source_hash() const { return validate(definition()).source_hash(); }

std::optional<std::vector<KernelParameter>> kernel_parameters(const Problem& problem) {
  return first_signature(problem).parameters;
}

std::vector<std::string> kernel_template_parameters(const Problem& problem) {
  return first_signature(problem).template_parameters;
}

}  // namespace hiptune
