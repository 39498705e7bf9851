// The part of Instance that makes what workers get.
#include <algorithm>
#include <set>

#include "problem/host_data.hpp"
#include "problem/indices.hpp"
#include "problem/instance.hpp"
#include "source/tokens.hpp"

namespace hiptune {
namespace {

constexpr std::int64_t kMaxElements = std::int64_t{1} << 48;

/// A later fill overwrites the earlier ones.
std::vector<Fill> fills_of(const BufferArgument& buffer, ElementType type, const Scope& scope) {
  std::vector<Fill> fills{is_integer(type) ? Fill{0, 16} : Fill{-1, 1}};
  for (const FillRule& rule : buffer.fills) {
    const Fill fill{rule.low.number(scope), rule.high.value_or(rule.low).number(scope),
                    static_cast<std::uint64_t>(rule.step ? rule.step->integer(scope, 1) : 1)};
    if (fill.high < fill.low) rule.high->fail("the range ends before it starts");
    if (fill.step == 1) fills.clear();
    fills.push_back(fill);
  }
  return fills;
}

std::int64_t repetitions(const LaunchRule& launch, const Scope& scope) {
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

Extent extent(const std::vector<Expression>& dimensions, const Scope& scope,
              std::int64_t least = 0) {
  Extent extent{1, 1, 1};
  for (std::size_t i = 0; i < dimensions.size(); ++i)
    extent[i] = dimensions[i].integer(scope, least);
  return extent;
}

Assignment parameters_in(const ValidatedProblem& problem, const Scope& scope) {
  Assignment parameters;
  for (const ParameterRule& rule : problem.parameters)
    parameters.emplace_back(rule.name, scope.at(rule.name));
  return parameters;
}

}  // namespace

/// The guess at the terms of one element is the larger of the problem's multiply-adds and its
/// longest input, divided by the result's length.
Tolerance Instance::tolerance_of(const BufferArgument& buffer, const Scope& scope) const {
  const auto stated = [&](const std::optional<Expression>& expression) {
    if (expression && expression->number(scope) < 0)
      expression->fail("a tolerance cannot be negative");
    return expression ? std::optional(expression->number(scope)) : std::nullopt;
  };
  double work = problem_.flops ? problem_.flops->number(scope) / 2 : 0;
  for (const Argument& argument : problem_.arguments) {
    const auto* other = argument.as<BufferArgument>();
    if (other != nullptr && other->role == Role::input)
      work = std::max(work, other->count.number(scope));
  }
  const ToleranceRule& rule = buffer.tolerance;
  return {.relative = stated(rule.relative),
          .absolute = stated(rule.absolute),
          .terms = rule.terms ? std::optional(rule.terms->number(scope)) : std::nullopt,
          .accumulator = rule.accumulator,
          .guessed_terms = work / std::max(buffer.count.number(scope), 1.0),
          .mean_square = max_l2_norm_};
}

BufferSpec Instance::buffer(const Argument& argument, const Scope& scope) const {
  const auto& rule = std::get<BufferArgument>(argument.kind);
  const std::int64_t count =
      rule.count.integer(scope, rule.role == Role::workspace || rule.array ? 0 : 1);
  if (count > kMaxElements) rule.count.fail(fmt::format("{} elements fit no device", count));
  BufferSpec spec{.name = argument.name,
                  .type = type_of(argument, scope),
                  .count = static_cast<std::uint64_t>(count),
                  .role = rule.role};
  if ((rule.role == Role::input || rule.role == Role::inout) && !rule.content) {
    spec.fills = fills_of(rule, spec.type, scope);
    spec.takes_any_data = rule.fills.empty() && !has_random_indices(argument);
  }
  if (is_result(rule.role)) spec.tolerance = tolerance_of(rule, scope);
  spec.any_order = rule.any_order;
  spec.is_compared = rule.is_compared;
  spec.may_be_output = rule.may_be_output;
  return spec;
}

/// Returns a buffer that each configuration has for itself.
BufferSpec Instance::own_buffer(const Argument& argument, const Scope& scope) const {
  BufferSpec spec = buffer(argument, scope);
  if (spec.role == Role::workspace) return spec;
  spec.seed = problem_.arguments.size() + (&argument - problem_.arguments.data());
  if (const std::optional<Content>& content = argument.as<BufferArgument>()->content)
    spec.content = data_of(*content, spec, scope, argument.where);
  return spec;
}

std::vector<BufferSpec> Instance::shared_buffers() const {
  const Scope scope = scope_with(first_values());
  std::vector<BufferSpec> buffers;
  for (const Argument& argument : problem_.arguments) {
    const auto* rule = argument.as<BufferArgument>();
    if (rule != nullptr && !problem_.varies(*rule)) buffers.push_back(buffer(argument, scope));
  }
  return buffers;
}

std::vector<BufferSpec> Instance::varying_inputs() const {
  std::vector<BufferSpec> inputs;
  for (const Argument& argument : problem_.arguments) {
    const auto* rule = argument.as<BufferArgument>();
    if (rule != nullptr && rule->role == Role::input && problem_.varies(*rule))
      inputs.push_back(own_buffer(argument, extended(fixed_scope(sizes_), first_values())));
  }
  return inputs;
}

std::vector<LaunchSpec> Instance::launches(const std::vector<LaunchRule>& rules,
                                           const Scope& scope) const {
  std::vector<LaunchSpec> launches;
  Scope now = scope;
  for (const LaunchRule& launch : rules) {
    for (std::int64_t i = 0, count = repetitions(launch, scope); i < count; ++i) {
      if (!problem_.has_arrays()) now["repetition"] = i;
      if (launch.when && !launch.when->evaluate(now).truth()) continue;
      LaunchSpec& spec = launches.emplace_back(
          LaunchSpec{.kernel = kernel_name(launch.kernel, problem_.parameters, now),
                     .grid = extent(launch.grid, now),
                     .block = extent(launch.block, now),
                     .shared_bytes = launch.shared_bytes.integer(now, 0),
                     .cooperative = launch.cooperative,
                     .timed = launch.timed});
      if (!launch.cluster.empty()) spec.cluster = extent(launch.cluster, now, 1);
      if (spec.cluster == Extent{1, 1, 1}) spec.cluster.reset();
      for (const std::string& name : *launch.arguments)
        spec.arguments.push_back(argument(name, now));
    }
  }
  return launches;
}

Workload Instance::workload(const std::vector<LaunchRule>& rules, Scope scope) const {
  if (problem_.host.compiler) {
    ExternalLaunch launch = problem_.host.compiler->plan(parameters_in(problem_, scope));
    return {
        .launches = {
            {.kernel = rules[0].kernel, .grid = launch.grid, .zeroed = std::move(launch.zeroed)}}};
  }
  Preparation prepared = problem_.host.prepare ? problem_.host.prepare(scope) : Preparation{};
  if (!prepared.refusal.empty()) return {.refusal = one_line(prepared.refusal)};
  scope = extended(std::move(scope), prepared.values);
  Workload workload{.launches = launches(rules, scope)};
  std::set<std::string> used;
  for (const LaunchSpec& launch : workload.launches) {
    for_each_argument(launch.arguments,
                      [&](const ArgumentSpec& argument) { used.insert(argument.buffer); });
  }
  for (const Argument& argument : problem_.arguments) {
    const auto* rule = argument.as<BufferArgument>();
    if (rule != nullptr && !rule->symbol.empty()) {
      workload.variables.push_back({rule->symbol, argument.name});
      used.insert(argument.name);
    }
    if (!used.contains(argument.name)) continue;
    if (rule != nullptr && problem_.varies(*rule))
      workload.own_buffers.push_back(own_buffer(argument, scope));
    if (argument.as<PreparedArgument>() == nullptr) continue;
    const Data& content = prepared.inputs[argument.name];
    const ElementType type = type_of(argument, scope);
    if (!content || content.bytes().size() % bytes_of(type) != 0) {
      throw InputError(fmt::format("{}: the preparation gives no whole elements of {} for {}",
                                   problem_.name, name_of(type), argument.name));
    }
    workload.own_buffers.push_back({.name = argument.name,
                                    .type = type,
                                    .count = content.bytes().size() / bytes_of(type),
                                    .content = content});
  }
  return workload;
}

/// The audits still vary floating-point data, and stretch the integers. Where some of those are
/// named like indices, only the others are stretched, since the indices would spoil every set.
void Instance::take_snapshot(const Argument& argument, const Data& content,
                             BufferSpec& spec) const {
  const auto& rule = std::get<BufferArgument>(argument.kind);
  spec.content = data_of(content, spec, {}, option_name("Options::contents") + ' ' + argument.name);
  if (!rule.is_compared || is_integer(spec.type)) spec.fills.clear();
  const auto holds_plain_integers = [&](const Argument& other) {
    const auto* buffer = other.as<BufferArgument>();
    return buffer != nullptr && buffer->role == Role::input && buffer->fills.empty() &&
           is_integer(type_of(other, {})) && !has_random_indices(other);
  };
  spec.takes_any_data = rule.is_compared && rule.fills.empty() && !rule.content &&
                        (!has_random_indices(argument) ||
                         std::ranges::none_of(problem_.arguments, holds_plain_integers));
}

TestCase Instance::test_case(const Assignment& sizes, bool with_data) const {
  const Scope scope = extended(fixed_scope(sizes), first_values());
  // A list of every array's shape would drown a message to someone who wrote no problem.
  TestCase test{problem_.host.compiler ? "" : describe(sizes), {}, {}};
  for (const Argument& argument : problem_.arguments) {
    const auto* rule = argument.as<BufferArgument>();
    if (rule == nullptr || problem_.varies(*rule)) continue;
    BufferSpec& spec = test.buffers.emplace_back(buffer(argument, scope));
    if (problem_.call && problem_.call->views.contains(spec.name) && sizes == sizes_)
      spec.view = problem_.call->views.at(spec.name);
    if (!with_data) continue;
    if (const auto given = contents_.find(argument.name);
        given != contents_.end() && sizes == sizes_) {
      take_snapshot(argument, given->second, spec);
    } else if (rule->content) {
      spec.content = data_of(*rule->content, spec, scope, argument.where);
    }
    spec.content_is_on_device = spec.content.size_on_device().has_value();
    spec.is_on_loan =
        spec.content_is_on_device && problem_.call && problem_.call->loans.contains(spec.name);
    if (rule->pointers) {
      spec.pointers = Data(read_bytes(rule->pointers->file.path, 4096 * kMiB));
      spec.pointer_targets = rule->pointers->targets;
    }
    if (rule->expected) spec.expected = data_of(*rule->expected, spec, scope, argument.where);
  }
  if (const std::optional<DeviceCallback>& callback = problem_.host.callback) {
    test.callback = callback->kind;
    for (const BufferSpec& spec : test.buffers) {
      const auto copy = callback->copies.find(spec.name);
      if (copy == callback->copies.end()) continue;
      test.callback_copies[spec.name] =
          data_of(copy->second, spec, scope, "DeviceCallback::copies " + spec.name).bytes();
    }
  }
  if (problem_.host.reference && with_data) {
    compute_expected(problem_.host.reference, extended(scope, scalars_at(fixed_scope(sizes))),
                     test);
  }
  if (!problem_.reference) return test;
  test.reference = workload(problem_.reference->launches, scope);
  if (test.reference.launches.empty()) {
    throw InputError(
        fmt::format("{}: no launch of the reference applies at {}", problem_.name, test.label));
  }
  if (const std::optional<Source>& own = problem_.reference_source) {
    const std::vector<std::string_view> tokens = tokens_of(own->whole_text());
    std::erase_if(test.reference.variables, [&](const VariableSpec& copy) {
      return !declares_variable(tokens, tokens_of(copy.variable).back());
    });
  }
  return test;
}

std::vector<TestCase> Instance::all_test_cases(bool with_data) const {
  std::vector<TestCase> all;
  all.reserve(case_sizes_.size() + other_calls_.size());
  for (const Assignment& sizes : case_sizes_) all.push_back(test_case(sizes, with_data));
  for (const auto& other : other_calls_) {
    all.push_back(other->test_case(sizes_, with_data));
    all.back().label = fmt::format("other call {}", all.size() - case_sizes_.size());
    all.back().reference.is_of_other_call = true;
  }
  return all;
}

const std::vector<TestCase>& Instance::test_cases() const {
  if (test_cases_.empty()) test_cases_ = all_test_cases(true);
  return test_cases_;
}

/// One constraint may guard another's division, and either may come first. So a constraint that
/// cannot be evaluated is an error only where no other refuses the configuration.
bool Instance::allows(const Scope& scope) const {
  std::exception_ptr first_error;
  for (const Expression& constraint : problem_.constraints) {
    try {
      if (!constraint.evaluate(scope).truth()) return false;
    } catch (const ExpressionError&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
  return true;
}

Workloads Instance::workloads(const Assignment& parameters) const {
  Workloads workloads;
  for (const Assignment& sizes : case_sizes_) {
    const Scope scope = extended(fixed_scope(sizes), parameters);
    std::optional<Workload>& own = workloads.emplace_back();
    if (allows(scope)) own = workload(problem_.launches, scope);
    // A refusal prunes the configuration only at the tuned size.
    if (workloads.size() > 1 && own && !own->refusal.empty()) own.reset();
  }
  for (const auto& other : other_calls_)
    workloads.emplace_back(other->tuned_workload(parameters))->is_of_other_call = true;
  return workloads;
}

bool Instance::fails_for_all(const ExpressionError& error) const {
  const Scope fixed = fixed_scope(sizes_);
  const auto is_fixed = [&](const std::vector<std::string>& names) {
    return std::ranges::all_of(names,
                               [&](const std::string& name) { return fixed.contains(name); });
  };
  const auto is_for_all = [&](const LaunchRule& launch) {
    return (!launch.when || is_fixed(launch.when->names())) &&
           (!launch.repeat || is_fixed(launch.repeat->names()));
  };
  return is_fixed(error.names()) && std::ranges::all_of(problem_.launches, is_for_all);
}

Workload Instance::tuned_workload(const Assignment& parameters) const {
  return workload(problem_.launches, scope_with(parameters));
}

Workload Instance::blas_workload() const {
  Workload call = workload({problem_.blas.value()}, extended(fixed_scope(sizes_), first_values()));
  call.variables.clear();
  return call;
}

CompileRequest Instance::request_for(const CodeRequest& code, const Workloads& workloads) const {
  return {.code = code_for(code, workloads),
          .architecture = target_.architecture,
          .wave_size = target_.wave_size,
          .compiler = code.style.compiler};
}

CompileRequest Instance::compile_request(const Assignment& parameters, const Workloads& workloads,
                                         const CodeStyle& style) const {
  if (const std::optional<ExternalCompiler>& compiler = problem_.host.compiler)
    return {.code = {.source = compiler->plan(parameters).job,
                     .kernels = {problem_.launches[0].kernel}}};
  const std::optional<Source> generated =
      problem_.generated_source(parameters, scope_with(parameters));
  return request_for({problem_, generated ? *generated : problem_.kernel_source, problem_.launches,
                      precision_, extended(fixed_scope(sizes_), parameters), parameters, style},
                     workloads);
}

CompileRequest Instance::reference_request(const CodeStyle& style) const {
  const std::optional<Source>& own = problem_.reference_source;
  Workloads workloads;
  for (const TestCase& test : test_cases()) workloads.emplace_back(test.reference);
  const std::optional<Source> generated =
      own ? std::nullopt : problem_.generated_source(first_values(), scope_with(first_values()));
  return request_for(
      {problem_, generated ? *generated : problem_.source_of_reference(),
       problem_.reference->launches, precision_, extended(fixed_scope(sizes_), first_values()),
       own ? Assignment{} : first_values(), style},
      workloads);
}

}  // namespace hiptune
