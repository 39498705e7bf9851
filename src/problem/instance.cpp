#include "problem/instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/value_json.hpp"

namespace hiptune {
namespace {

/// Below this many operations a byte, memory limits every current GPU.
constexpr double kMemoryBoundIntensity = 4;

template <class Items, class NameOf>
auto& find_named(Items& items, const std::string& name, std::string_view kind,
                 std::string_view option, NameOf name_of_item) {
  std::vector<std::string> known;
  for (auto& item : items) {
    const std::string own = name_of_item(item);
    if (own == name && !own.empty()) return item;
    if (!own.empty()) known.push_back(own);
  }
  throw option_error(option, "{}", unknown_name(kind, name, known));
}

Assignment overridden(Assignment sizes, const Assignment& changes, std::int64_t least = 1) {
  for (const auto& [name, value] : changes) {
    find_named(sizes, name, "size", "Options::sizes", [](auto& size) { return size.first; })
        .second =
        Expression::constant(value, option_name("Options::sizes") + ' ' + name).integer({}, least);
  }
  return sizes;
}

ValidatedProblem with_scalars(ValidatedProblem problem, const Options& options) {
  const ElementType real = choose_precision(problem, options.precision).type;
  for (const auto& [name, value] : options.scalars) {
    const auto scalar_name = [](const Argument& a) {
      return a.as<ScalarArgument>() != nullptr ? a.name : std::string();
    };
    auto& scalar = std::get<ScalarArgument>(
        find_named(problem.arguments, name, "scalar", "Options::scalars", scalar_name).kind);
    // As in CLBlast, one number is both parts of a complex one.
    const bool doubled = is_complex(scalar.type.value_or(real)) && value.is_number();
    scalar.value = Expression::constant(doubled ? Value::List{value, value} : value,
                                        option_name("Options::scalars") + ' ' + name);
  }
  return problem;
}

std::vector<Assignment> case_sizes(const ValidatedProblem& problem, const Assignment& tuned) {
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

/// Returns each value once. Each must be fit to follow a #define.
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

Space listed_space(std::vector<Parameter> parameters, const Options& options) {
  const auto is_value = [](std::size_t index, const Parameter& of) {
    return index < of.values.size();
  };
  std::set<Config> configs;
  for (const std::vector<std::size_t>& indices : options.configurations) {
    if (!std::ranges::equal(indices, parameters, is_value))
      throw option_error("Options::configurations",
                         "each needs the index of one value per parameter");
    configs.emplace(indices.begin(), indices.end());
  }
  return {std::move(parameters), std::vector(configs.begin(), configs.end())};
}

}  // namespace

Precision choose_precision(const ProblemDefinition& problem,
                           const std::optional<Precision>& wanted) {
  const Precision single = find_precision("32", {});
  std::vector<Precision> offered = problem.precisions;
  if (offered.empty()) offered.push_back(single);
  const auto found = std::find(offered.begin(), offered.end(), wanted.value_or(single));
  if (found != offered.end()) return *found;
  if (!wanted) return offered.front();
  std::vector<std::string_view> names;
  names.reserve(offered.size());
  for (const Precision& precision : offered) names.push_back(precision.name);
  throw option_error("Options::precision", "{} does not offer {}, only {}", problem.name,
                     wanted->name, fmt::join(names, ", "));
}

Instance::Instance(ValidatedProblem problem, const Options& options, Target target)
    : problem_(with_scalars(std::move(problem), options)),
      target_(std::move(target)),
      precision_(choose_precision(problem_, options.precision)),
      max_l2_norm_(options.max_l2_norm),
      contents_(options.contents),
      is_space_given_(!options.configurations.empty()),
      compares_with_baseline_(options.compares_with_baseline),
      sizes_(overridden(
          overridden(problem_.sizes, target_.is_gpu() ? Assignment{} : problem_.cpu_sizes),
          options.sizes, problem_.has_arrays() ? INT64_MIN : 1)),
      case_sizes_(case_sizes(problem_, sizes_)),
      space_(make_space(options)) {
  require_type_names();
  for (const OtherCall& call : problem_.other_calls) {
    ValidatedProblem other = problem_;
    other.arguments = call.arguments;
    other.launches = call.launches;
    other.other_calls.clear();
    other_calls_.push_back(std::make_shared<const Instance>(
        std::move(other), Options{.precision = precision_, .sizes = sizes_}, target_));
  }
  for (const auto& content : contents_) {
    find_named(problem_.arguments, content.first, "input or inout", "Options::contents",
               [&](const Argument& argument) {
                 const auto* rule = argument.as<BufferArgument>();
                 return rule != nullptr && rule->role != Role::output && !problem_.varies(*rule)
                            ? argument.name
                            : "";
               });
  }
}

Value::List Instance::listed_values(const ParameterRule& rule) const {
  return parameter_values(rule.values, fixed_scope(sizes_));
}

Assignment Instance::own_configuration() const {
  const Scope stated = extended({}, problem_.origin.default_values);
  const OwnValues& in_source = problem_.kernel_source.own_values;
  Assignment values;
  for (const ParameterRule& rule : problem_.parameters) {
    const Value::List all = listed_values(rule);
    auto own = all.end();
    if (const auto value = stated.find(rule.name); value != stated.end()) {
      own = std::ranges::find(all, value->second);
    } else if (const auto texts = in_source.find(rule.name);
               texts != in_source.end() && texts->second.size() == 1) {
      own = std::ranges::find(all, value_from_text(*texts->second.begin()));
    }
    values.emplace_back(rule.name, own != all.end() ? *own : all.front());
  }
  return values;
}

std::vector<Assignment> Instance::baselines() const {
  // Neighbours in the space often exceed the same limit, so the later ones are drawn at random.
  constexpr std::size_t kInOrder = 8;
  constexpr std::size_t kMost = 32;
  if (problem_.call && !problem_.call->judges.baselines.empty())
    return problem_.call->judges.baselines;
  std::vector<Assignment> all;
  try {
    if (const Assignment own = own_configuration();
        allows(own) && (!is_space_given_ || space_.find(own)))
      all.push_back(own);
  } catch (const ExpressionError&) {
    // The options may have left these values out of the space for that reason.
  }
  Random random(0);
  std::optional<Config> next;
  for (std::size_t tried = 0; tried < kMost; ++tried) {
    const bool is_in_order = space_.listed() && (tried < kInOrder || space_.size() <= kMost);
    next = is_in_order ? space_.after(next) : space_.sample(random);
    if (!next) break;
    if (Assignment values = space_.assignment(*next); std::ranges::count(all, values) == 0)
      all.push_back(std::move(values));
  }
  return all;
}

bool Instance::needs_baseline() const {
  if (!compares_with_baseline_ || !problem_.has_results()) return false;
  if (!problem_.is_verified()) return true;
  return std::ranges::any_of(test_cases(), [](const TestCase& test) {
    return test.calls_reference_back() &&
           std::ranges::any_of(test.buffers, [](const BufferSpec& buffer) {
             return is_integer(buffer.type) && buffer.takes_any_data;
           });
  });
}

void Instance::require_type_names() const {
  for (const Argument& argument : problem_.arguments) {
    const auto* buffer = argument.as<BufferArgument>();
    if (buffer == nullptr || buffer->type_parameter.empty()) continue;
    const Parameter& parameter =
        *std::ranges::find(space_.parameters(), buffer->type_parameter, &Parameter::name);
    for (const Value& value : parameter.values) type_of(argument, {{parameter.name, value}});
  }
}

Scope Instance::fixed_scope(const Assignment& sizes) const {
  const Scope scope = extended(built_in_names(target_, precision_), sizes);
  return problem_.host.derive ? extended(scope, problem_.host.derive(scope)) : scope;
}

Space Instance::make_space(const Options& options) const {
  std::vector<ParameterRule> rules = problem_.parameters;
  for (const auto& [name, values] : options.parameter_values) {
    find_named(rules, name, "parameter", "Options::parameter_values", [](auto& rule) {
      return rule.name;
    }).values = Expression::constant(values, option_name("Options::parameter_values") + ' ' + name);
  }
  const Scope scope = fixed_scope(sizes_);
  std::vector<Parameter> parameters;
  parameters.reserve(rules.size());
  for (const ParameterRule& rule : rules) {
    parameters.push_back({rule.name, parameter_values(rule.values, scope)});
  }
  if (!options.configurations.empty()) return listed_space(std::move(parameters), options);
  return {std::move(parameters), problem_.constraints, scope, options.stop};
}

Assignment Instance::first_values() const {
  Assignment values;
  for (const ParameterRule& rule : problem_.parameters) {
    values.emplace_back(rule.name, listed_values(rule).front());
  }
  return values;
}

Assignment Instance::scalars_at(const Scope& scope) const {
  Assignment scalars;
  for (const Argument& argument : problem_.arguments) {
    const auto* scalar = argument.as<ScalarArgument>();
    const auto is_known = [&](const std::string& name) {
      return scope.contains(name) && name != "repetition";
    };
    if (scalar != nullptr && std::ranges::all_of(scalar->value.names(), is_known))
      scalars.emplace_back(argument.name, scalar->value.evaluate(scope));
  }
  return scalars;
}

Assignment Instance::constant_scalars() const {
  Scope facts = built_in_names(target_, precision_);
  for (const auto& [name, size] : sizes_) facts.erase(name);
  return scalars_at(facts);
}

std::vector<std::string> Instance::offers() const {
  std::vector<std::string> offers;
  for (std::size_t i = 0; i < problem_.parameters.size(); ++i) {
    const auto& [name, rule] = problem_.parameters[i];
    if (rule.names().empty()) continue;
    const Value::List own = parameter_values(rule, fixed_scope(sizes_));
    // The options may have replaced the values by others.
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
  const double bytes = stated_bytes();
  if (flops < kMemoryBoundIntensity * bytes) return Throughput{bytes, "GB/s"};
  if (flops > 0) return Throughput{flops, "GFLOPS"};
  return std::nullopt;
}

}  // namespace hiptune
