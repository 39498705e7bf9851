// The part of Instance that makes what workers get.
#include <algorithm>
#include <set>

#include "problem/code.hpp"
#include "problem/data_rules.hpp"
#include "problem/instance.hpp"
#include "problem/source/tokens.hpp"
#include "problem/tensor_map.hpp"
#include "problem/tolerance.hpp"

namespace hiptune {
namespace {

constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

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

bool declares_variable(Tokens source, std::string_view name) {
  return std::ranges::any_of(declarations_of(source), [&](const Declaration& declaration) {
    return parameter_list_of(declaration.tokens) == declaration.tokens.size() &&
           mentions(declaration.tokens, name);
  });
}

Extent extent(const std::vector<Expression>& dimensions, const Scope& scope) {
  Extent extent{1, 1, 1};
  for (std::size_t i = 0; i < dimensions.size(); ++i) extent[i] = dimensions[i].integer(scope, 0);
  return extent;
}

}  // namespace

/// Unless the problem says, the larger of its multiply-adds and its longest input, an element.
double Instance::terms_of(const Argument& argument, const Scope& scope) const {
  if (argument.tolerance.terms) return argument.tolerance.terms->number(scope);
  double work = problem_.flops ? problem_.flops->number(scope) / 2 : 0;
  for (const Argument& other : problem_.arguments) {
    if (other.role == Role::input && !other.prepared)
      work = std::max(work, other.amount.number(scope));
  }
  return work / argument.amount.number(scope);
}

BufferSpec Instance::buffer(const Argument& argument, const Scope& scope) const {
  const Role role = *argument.role;
  const std::int64_t count = argument.amount.integer(scope, role == Role::workspace ? 0 : 1);
  if (count > kMaxElements) argument.amount.fail(fmt::format("{} elements fit no device", count));
  BufferSpec spec{argument.name, type_of(argument), static_cast<std::uint64_t>(count), role, {}};
  if ((role == Role::input || role == Role::inout) && !argument.content)
    spec.fills = fills_of(argument, spec.type, scope);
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

std::vector<LaunchSpec> Instance::launches(const std::vector<Launch>& rules,
                                           const Scope& scope) const {
  std::vector<LaunchSpec> launches;
  Scope now = scope;
  for (const Launch& launch : rules) {
    for (std::int64_t i = 0, count = repetitions(launch, scope); i < count; ++i) {
      now["repetition"] = i;
      if (launch.when && !launch.when->evaluate(now).truth()) continue;
      LaunchSpec& spec =
          launches.emplace_back(LaunchSpec{kernel_name(launch.kernel, problem_.parameters, now),
                                           extent(launch.grid, now),
                                           extent(launch.block, now),
                                           launch.shared_bytes.integer(now, 0),
                                           {}});
      for (const std::string& name : launch.arguments)
        spec.arguments.push_back(argument(name, now));
    }
  }
  return launches;
}

Workload Instance::workload(const std::vector<Launch>& rules, Scope scope) const {
  Preparation prepared = problem_.prepare ? problem_.prepare(scope) : Preparation{};
  if (!prepared.refusal.empty()) return {.refusal = one_line(prepared.refusal)};
  scope = extended(std::move(scope), prepared.values);
  Workload workload{.launches = launches(rules, scope)};
  std::set<std::string> used;
  for (const LaunchSpec& launch : workload.launches) {
    for (const ArgumentSpec& argument : launch.arguments) used.insert(argument.buffer);
  }
  for (const Argument& argument : problem_.arguments) {
    if (!argument.symbol.empty()) workload.variables.push_back({argument.symbol, argument.name});
    if (!used.contains(argument.name)) continue;
    if (argument.role == Role::workspace) workload.own_buffers.push_back(buffer(argument, scope));
    if (!argument.prepared) continue;
    const Data& content = prepared.inputs[argument.name];
    const Type type = type_of(argument);
    if (!content || content.bytes().size() % bytes_of(type) != 0) {
      throw InputError("{}: the preparation gives no whole elements of {} for {}", problem_.name,
                       name_of(type), argument.name);
    }
    workload.own_buffers.push_back({argument.name,
                                    type,
                                    content.bytes().size() / bytes_of(type),
                                    Role::input,
                                    {},
                                    {},
                                    content});
  }
  return workload;
}

TestCase Instance::test_case(const Assignment& sizes) const {
  const Scope scope = extended(fixed_scope(sizes), first_values());
  TestCase test{describe(sizes), {}, {}};
  for (const Argument& argument : problem_.arguments) {
    if (!argument.role || argument.role == Role::workspace || argument.prepared) continue;
    BufferSpec& spec = test.buffers.emplace_back(buffer(argument, scope));
    if (argument.content) spec.content = argument.content(spec.type, spec.count, scope);
    if (argument.expected) spec.expected = argument.expected(spec.type, spec.count, scope);
  }
  if (problem_.host_reference) {
    compute_expected(problem_.host_reference, extended(scope, scalars_at(fixed_scope(sizes))),
                     test);
  }
  if (!problem_.reference) return test;
  test.reference = workload(problem_.reference->launches, scope);
  if (test.reference.launches.empty()) {
    throw InputError("{}: no launch of the reference applies at {}", problem_.name, test.label);
  }
  if (const std::optional<Source>& own = problem_.reference->source) {
    const std::vector<std::string_view> tokens = tokens_of(own->text);
    std::erase_if(test.reference.variables, [&](const VariableSpec& copy) {
      return !declares_variable(tokens, tokens_of(copy.variable).back());
    });
  }
  return test;
}

const std::vector<TestCase>& Instance::test_cases() const {
  while (test_cases_.size() < case_sizes_.size())
    test_cases_.push_back(test_case(case_sizes_[test_cases_.size()]));
  return test_cases_;
}

Workloads Instance::workloads(const Config& config) const {
  const Assignment parameters = space_.assignment(config);
  Workloads workloads;
  for (const Assignment& sizes : case_sizes_) {
    const Scope scope = extended(fixed_scope(sizes), parameters);
    const bool allowed = std::all_of(
        problem_.constraints.begin(), problem_.constraints.end(),
        [&](const Expression& constraint) { return constraint.evaluate(scope).truth(); });
    workloads.push_back(allowed ? std::optional(workload(problem_.launches, scope)) : std::nullopt);
    if (workloads.size() > 1 && allowed && !workloads.back()->refusal.empty())
      workloads.back().reset();
  }
  return workloads;
}

Workload Instance::tuned_workload(const Config& config) const {
  return workload(problem_.launches, extended(fixed_scope(sizes_), space_.assignment(config)));
}

Workload Instance::blas_workload() const {
  Workload call = workload({problem_.blas.value()}, extended(fixed_scope(sizes_), first_values()));
  call.variables.clear();
  return call;
}

Code Instance::code(const Config& config, const Workloads& workloads) const {
  const Assignment parameters = space_.assignment(config);
  return code_for({problem_, problem_.source, problem_.launches, precision_,
                   extended(fixed_scope(sizes_), parameters), parameters},
                  workloads);
}

Code Instance::reference_code() const {
  const Reference& reference = problem_.reference.value();
  Workloads workloads;
  for (const TestCase& test : test_cases()) workloads.emplace_back(test.reference);
  return code_for({problem_, reference.source ? *reference.source : problem_.source,
                   reference.launches, precision_, extended(fixed_scope(sizes_), first_values()),
                   reference.source ? Assignment{} : first_values()},
                  workloads);
}

}  // namespace hiptune
