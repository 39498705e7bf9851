#include "problem/instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace hiptune {
namespace {

/// Below this many operations a byte, memory limits every current GPU.
constexpr double kMemoryBoundIntensity = 4;

template <class Items, class NameOf>
auto& find_named(Items& items, const std::string& name, std::string_view kind,
                 std::string_view flag, NameOf name_of_item) {
  std::vector<std::string> known;
  for (auto& item : items) {
    const std::string own = name_of_item(item);
    if (own == name && !own.empty()) return item;
    if (!own.empty()) known.push_back(own);
  }
  throw InputError("{}: {}", flag, unknown_name(kind, name, known));
}

Assignment overridden(Assignment sizes, const Assignment& changes) {
  for (const auto& [name, value] : changes) {
    find_named(sizes, name, "size", "--size", [](auto& size) { return size.first; }).second = value;
  }
  return sizes;
}

ProblemRules with_scalars(ProblemRules problem, const Choices& choices) {
  const Type real = choose_precision(problem, choices.precision).type;
  for (const auto& [name, value] : choices.scalars) {
    const auto scalar_name = [](const Argument& a) {
      return a.is_scalar() ? a.name : std::string();
    };
    Argument& argument = find_named(problem.arguments, name, "scalar", "--arg", scalar_name);
    // As in CLBlast, one number is both parts of a complex one.
    const bool doubled = is_complex(argument.type.value_or(real)) && value.is_number();
    argument.amount =
        Expression::constant(doubled ? Value::List{value, value} : value, "--arg " + name);
  }
  return problem;
}

std::vector<Assignment> case_sizes(const ProblemRules& problem, const Assignment& tuned) {
  std::vector<Assignment> cases{tuned};
  for (const auto& rules : problem.also_check) {
    Assignment other;
    for (const auto& [name, rule] : rules)
      other.emplace_back(name, rule.integer(extended({}, tuned), 1));
    Assignment sizes = overridden(tuned, other);
    if (std::find(cases.begin(), cases.end(), sizes) == cases.end()) cases.push_back(sizes);
  }
  return cases;
}

/// Each value once, and each fit to follow a #define.
Value::List parameter_values(const Expression& rule, const Scope& scope) {
  const Value given = rule.evaluate(scope);
  const Value::List all = given.is_list() ? given.list() : Value::List{given};
  if (all.empty() || all.size() > kMaxParameterValues) {
    rule.fail(fmt::format("a parameter needs 1 to {} values", kMaxParameterValues));
  }
  Value::List values;
  std::set<std::string> texts;
  std::set<long double> numbers;
  for (const Value& value : all) {
    if (value.is_list() || (value.is_number() && !std::isfinite(value.number()))) {
      rule.fail("a parameter's value is a finite number, a bool or text");
    }
    if (value.is_text() &&
        (value.text() != one_line(value.text()) || value.text().ends_with('\\'))) {
      rule.fail("a parameter's text is one line, with no space around it");
    }
    const bool is_new = value.is_text()      ? texts.insert(value.text()).second
                        : value.is_integer() ? numbers.insert(value.integer()).second
                                             : numbers.insert(value.number()).second;
    if (is_new) values.push_back(value);
  }
  return values;
}

}  // namespace

Scope built_in_names(const Target& target, const Precision& precision) {
  const std::size_t bytes = bytes_of(precision.type);
  return extended(facts_of(target), {{"precision", precision.code},
                                     {"real_bytes", bytes},
                                     {"sum_bytes", std::max(bytes, sizeof(float))},
                                     {"is_complex", is_complex(precision.type)},
                                     {"repetition", 0}});
}

Precision choose_precision(const ProblemRules& problem, const std::optional<Precision>& wanted) {
  const Precision single = find_precision("32", {});
  std::vector<Precision> offered = problem.precisions;
  if (offered.empty()) offered.push_back(single);
  const auto found = std::find(offered.begin(), offered.end(), wanted.value_or(single));
  if (found != offered.end()) return *found;
  if (!wanted) return offered.front();
  std::vector<std::string_view> names;
  names.reserve(offered.size());
  for (const Precision& precision : offered) names.push_back(precision.name);
  throw InputError("--precision: {} does not offer {}, only {}", problem.name, wanted->name,
                   fmt::join(names, ", "));
}

Instance::Instance(ProblemRules problem, const Choices& choices, Target target)
    : problem_(with_scalars(std::move(problem), choices)),
      target_(std::move(target)),
      precision_(choose_precision(problem_, choices.precision)),
      max_l2_norm_(choices.max_l2_norm),
      sizes_(
          overridden(overridden(problem_.sizes, target_.backend == Backend::cpu ? problem_.cpu_sizes
                                                                                : Assignment{}),
                     choices.sizes)),
      case_sizes_(case_sizes(problem_, sizes_)),
      space_(make_space(choices)) {}

Scope Instance::fixed_scope(const Assignment& sizes) const {
  const Scope scope = extended(built_in_names(target_, precision_), sizes);
  return problem_.derive ? extended(scope, problem_.derive(scope)) : scope;
}

Space Instance::make_space(const Choices& choices) const {
  std::vector<ParameterRule> rules = problem_.parameters;
  for (const auto& [name, values] : choices.parameter_values) {
    find_named(rules, name, "parameter", "--set", [](auto& rule) { return rule.name; }).values =
        Expression::constant(values, "--set " + name);
  }
  const Scope scope = fixed_scope(sizes_);
  std::vector<Parameter> parameters;
  parameters.reserve(rules.size());
  for (const ParameterRule& rule : rules) {
    parameters.push_back({rule.name, parameter_values(rule.values, scope)});
  }
  return {std::move(parameters), problem_.constraints, scope};
}

Assignment Instance::first_values() const {
  Assignment values;
  for (const ParameterRule& rule : problem_.parameters) {
    values.emplace_back(rule.name, parameter_values(rule.values, fixed_scope(sizes_)).front());
  }
  return values;
}

Assignment Instance::scalars_at(const Scope& scope) const {
  Assignment scalars;
  for (const Argument& argument : problem_.arguments) {
    const std::vector<std::string>& names = argument.amount.names();
    if (argument.is_scalar() && std::all_of(names.begin(), names.end(), [&](const auto& name) {
          return scope.contains(name) && name != "repetition";
        })) {
      scalars.emplace_back(argument.name, argument.amount.evaluate(scope));
    }
  }
  return scalars;
}

std::vector<std::string> Instance::offers() const {
  std::vector<std::string> offers;
  for (std::size_t i = 0; i < problem_.parameters.size(); ++i) {
    const auto& [name, rule] = problem_.parameters[i];
    if (rule.names().empty()) continue;
    const Value::List own = parameter_values(rule, fixed_scope(sizes_));
    // --set may have gone beyond them.
    if (!std::ranges::all_of(space_.parameters()[i].values, [&](const Value& value) {
          return std::ranges::count(own, value) > 0;
        }))
      continue;
    offers.push_back(
        fmt::format("{} {} ({})", name,
                    rule.evaluate(fixed_scope(sizes_)).is_list() ? "in" : "==", rule.text()));
  }
  return offers;
}

std::optional<Throughput> Instance::throughput() const {
  const Scope scope = fixed_scope(sizes_);
  const double flops = problem_.flops ? problem_.flops->number(scope) : 0;
  const double bytes = problem_.bytes ? problem_.bytes->number(scope) : 0;
  if (flops < kMemoryBoundIntensity * bytes) return Throughput{bytes, "GB/s"};
  if (flops > 0) return Throughput{flops, "GFLOPS"};
  return std::nullopt;
}

}  // namespace hiptune
