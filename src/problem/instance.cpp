#include "problem/instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "problem/tensor_map.hpp"
#include "problem/tolerance.hpp"

namespace hiptune {
namespace {

/// Below this many operations a byte, memory limits every current GPU.
constexpr double kMemoryBoundIntensity = 4;
constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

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

Scope extended(Scope scope, const Assignment& more) {
  for (const auto& [name, value] : more) scope[name] = value;
  return scope;
}

Problem with_scalars(Problem problem, const Choices& choices) {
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

std::vector<Assignment> case_sizes(const Problem& problem, const Assignment& tuned) {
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

/// A later one overwrites the earlier ones.
std::vector<Fill> fills_of(const Argument& argument, Type type, const Scope& scope) {
  std::vector<Fill> fills{is_integer(type) ? Fill{0, 16} : Fill{-1, 1}};
  for (const FillRule& rule : argument.fills) {
    const Fill fill{rule.low.number(scope), rule.high.number(scope),
                    static_cast<std::uint64_t>(rule.step.integer(scope, 1))};
    if (fill.high < fill.low) rule.high.fail("the range ends before it starts");
    if (fill.step == 1) fills.clear();
    fills.push_back(fill);
  }
  return fills;
}

std::int64_t repetitions(const Launch& launch, const Scope& scope) {
  constexpr std::int64_t kMost = 65'536;
  const std::int64_t count = launch.repeat ? launch.repeat->integer(scope, 0) : 1;
  if (count > kMost)
    launch.repeat->fail(fmt::format("a launch is repeated at most {} times", kMost));
  return count;
}

Extent extent(const std::vector<Expression>& dimensions, const Scope& scope) {
  Extent extent{1, 1, 1};
  for (std::size_t i = 0; i < dimensions.size(); ++i) extent[i] = dimensions[i].integer(scope, 0);
  return extent;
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

Precision choose_precision(const Problem& problem, const std::optional<Precision>& wanted) {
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

Instance::Instance(Problem problem, const Choices& choices, Target target)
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
  return extended(built_in_names(target_, precision_), sizes);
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

Assignment Instance::scalars() const {
  const Scope scope = fixed_scope(sizes_);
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

std::optional<Throughput> Instance::throughput() const {
  const Scope scope = fixed_scope(sizes_);
  const double flops = problem_.flops ? problem_.flops->number(scope) : 0;
  const double bytes = problem_.bytes ? problem_.bytes->number(scope) : 0;
  if (flops < kMemoryBoundIntensity * bytes) return Throughput{bytes, "GB/s"};
  if (flops > 0) return Throughput{flops, "GFLOPS"};
  return std::nullopt;
}

/// Unless the problem says, the larger of its multiply-adds and its longest input, an element.
double Instance::terms_of(const Argument& argument, const Scope& scope) const {
  if (argument.tolerance.terms) return argument.tolerance.terms->number(scope);
  double work = problem_.flops ? problem_.flops->number(scope) / 2 : 0;
  for (const Argument& other : problem_.arguments) {
    if (other.role == Role::input) work = std::max(work, other.amount.number(scope));
  }
  return work / argument.amount.number(scope);
}

BufferSpec Instance::buffer(const Argument& argument, const Scope& scope) const {
  const Role role = *argument.role;
  const std::int64_t count = argument.amount.integer(scope, role == Role::workspace ? 0 : 1);
  if (count > kMaxElements) argument.amount.fail(fmt::format("{} elements fit no device", count));
  BufferSpec spec{argument.name, type_of(argument), static_cast<std::uint64_t>(count), role, {}};
  if (role == Role::input || role == Role::inout) spec.fills = fills_of(argument, spec.type, scope);
  if (is_result(role)) {
    spec.tolerance = tolerance_for(spec.type, terms_of(argument, scope), argument.tolerance, scope);
    spec.tolerance.mean_square = max_l2_norm_;
  }
  return spec;
}

ArgumentSpec Instance::argument(const std::string& name, const Scope& scope) const {
  const auto named = [&](const std::string& wanted) -> const Argument& {
    return *std::ranges::find(problem_.arguments, wanted, &Argument::name);
  };
  const Argument& argument = named(name);
  if (argument.role) return {name, {}};
  if (const auto& rule = argument.map) {
    return {rule->buffer, {}, tensor_map_of(*rule, buffer(named(rule->buffer), scope), scope)};
  }
  const Value value = argument.amount.evaluate(scope);
  try {
    return {{}, encode_scalar(type_of(argument), value)};
  } catch (const InputError& error) {
    argument.amount.fail(error.what());
  }
}

Workload Instance::workload(const std::vector<Launch>& launches, const Scope& scope) const {
  Workload workload;
  std::set<std::string> used;
  for (const Launch& launch : launches) {
    Scope now = scope;
    for (std::int64_t i = 0, count = repetitions(launch, scope); i < count; ++i) {
      now["repetition"] = i;
      if (launch.when && !launch.when->evaluate(now).truth()) continue;
      LaunchSpec& spec =
          workload.launches.emplace_back(LaunchSpec{launch.kernel,
                                                    extent(launch.grid, now),
                                                    extent(launch.block, now),
                                                    launch.shared_bytes.integer(now, 0),
                                                    {}});
      for (const std::string& name : launch.arguments) {
        spec.arguments.push_back(argument(name, now));
        used.insert(spec.arguments.back().buffer);
      }
    }
  }
  for (const Argument& argument : problem_.arguments) {
    if (argument.role == Role::workspace && used.contains(argument.name)) {
      workload.workspaces.push_back(buffer(argument, scope));
    }
  }
  return workload;
}

std::vector<TestCase> Instance::test_cases() const {
  std::vector<TestCase> cases;
  for (const Assignment& sizes : case_sizes_) {
    const Scope scope = extended(fixed_scope(sizes), first_values());
    TestCase& test = cases.emplace_back(TestCase{describe(sizes), {}, {}});
    for (const Argument& argument : problem_.arguments) {
      if (argument.role && argument.role != Role::workspace) {
        test.buffers.push_back(buffer(argument, scope));
      }
    }
    if (!problem_.reference) continue;
    test.reference = workload(problem_.reference->launches, scope);
    if (test.reference.launches.empty()) {
      throw InputError("{}: no launch of the reference applies at {}", problem_.name, test.label);
    }
  }
  return cases;
}

std::vector<std::optional<Workload>> Instance::workloads(const Config& config) const {
  const Assignment parameters = space_.assignment(config);
  std::vector<std::optional<Workload>> workloads;
  for (const Assignment& sizes : case_sizes_) {
    const Scope scope = extended(fixed_scope(sizes), parameters);
    const bool allowed = std::all_of(
        problem_.constraints.begin(), problem_.constraints.end(),
        [&](const Expression& constraint) { return constraint.evaluate(scope).truth(); });
    workloads.push_back(allowed ? std::optional(workload(problem_.launches, scope)) : std::nullopt);
  }
  return workloads;
}

Workload Instance::blas_workload() const {
  return workload({problem_.blas.value()}, extended(fixed_scope(sizes_), first_values()));
}

/// Definitions in the text and not -D flags, which would also reach the compiler's own headers.
std::string Instance::with_macros(const Source& source, const Assignment& parameters) const {
  std::string text;
  if (!problem_.precisions.empty()) text += fmt::format("#define PRECISION {}\n", precision_.code);
  for (const auto& [name, value] : parameters) {
    text += fmt::format("#define {} {}\n", name,
                        value.is_bool() ? std::to_string(value.integer()) : value.display());
  }
  return text + source.text;
}

std::string Instance::source(const Config& config) const {
  return with_macros(problem_.source, space_.assignment(config));
}

std::string Instance::reference_source() const {
  const std::optional<Source>& own = problem_.reference.value().source;
  return own ? with_macros(*own, {}) : with_macros(problem_.source, first_values());
}

}  // namespace hiptune
