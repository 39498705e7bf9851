#include "launcher/case_planner.hpp"

#include <fmt/format.h>

#include "tuning/metrics.hpp"
#include "tuning/option_checks.hpp"

namespace hiptune {
namespace {

LauncherOptions checked(LauncherOptions options, const ProblemDefinition& problem) {
  options.tuning = with_objectives_of(problem, std::move(options.tuning));
  check_options(options.tuning);
  check_objectives(options.tuning);
  check_options(options.session);
  if (options.tuning.output || options.session.job != nullptr)
    throw InputError("LauncherOptions: a launcher takes neither Options::output nor an MpiJob");
  // The application may change its folder later.
  if (options.database) options.database = std::filesystem::absolute(*options.database);
  return options;
}

ValidatedProblem outline_of(ValidatedProblem problem) {
  problem.constraints.clear();
  problem.kernel_source = {};
  problem.reference_source.reset();
  return problem;
}

}  // namespace

CasePlanner::CasePlanner(const Problem& problem, LauncherOptions options, bool on_gpu)
    : given_(problem.definition()),
      problem_(validate(given_)),
      outline_(outline_of(problem_)),
      options_(checked(std::move(options), problem_)),
      signature_(problem_, options_),
      records_(problem_, options_, on_gpu),
      capture_(Capture::from_environment()) {}

Plan CasePlanner::compiled(LaunchChoice choice, const Options& options,
                           const Target& target) const {
  const Instance instance = instance_with(problem_, options, target, choice.parameters);
  return {.choice = std::move(choice),
          .compiled = ChoiceCompiler(options_.session).compile(instance, options.compiler)};
}

Plan CasePlanner::default_plan(const Options& options, const Target& target,
                               const std::string& reason) const {
  const Instance instance(problem_, options, target);
  require_configurations(instance);
  const Assignment parameters = instance.first_valid_configuration().value();
  return compiled(
      {.parameters = parameters,
       .description = fmt::format("{}, the default, as {}", describe(parameters), reason)},
      options, target);
}

Options CasePlanner::with_snapshot(Options options, const Instance& outline,
                                   const PlannedCall& call) const {
  // Results that a problem states hold only for its own data.
  const auto states_result = [](const Argument& argument) {
    const auto* buffer = argument.as<BufferArgument>();
    return buffer != nullptr && buffer->expected;
  };
  if (std::ranges::none_of(problem_.arguments, states_result)) {
    options.contents = snapshot_of(outline, signature_, call.arguments, call.stream);
  } else {
    options.scalars = options_.tuning.scalars;
  }
  return options;
}

Plan CasePlanner::first_plan(const Instance& outline, const Options& options,
                             const PlannedCall& call) {
  const WhenUntuned policy = options_.when_untuned;
  std::string reason;
  const std::optional<LaunchChoice> choice = records_.find({.target = call.target,
                                                            .precision = outline.precision(),
                                                            .sizes = outline.sizes(),
                                                            .scalars = outline.constant_scalars()},
                                                           reason);
  if (choice && (choice->is_tuned || policy == WhenUntuned::use_nearest ||
                 policy == WhenUntuned::tune_in_background)) {
    try {
      return compiled(*choice, options, call.target);
    } catch (const Error& error) {
      reason = fmt::format("the record is of no use: {}", error.what());
    }
  }
  if (policy != WhenUntuned::tune_now) return default_plan(options, call.target, reason);
  const std::scoped_lock lock(search_mutex_);
  return compiled(tune_snapshot(problem_, options_, with_snapshot(options, outline, call),
                                call.target, call.device_index),
                  options, call.target);
}

void CasePlanner::search_in_background(Case& one, Options options, const PlannedCall& call) {
  queue_.add([this, &one, options = std::move(options), target = call.target,
              index = call.device_index](const std::stop_token& stop) mutable {
    Plan plan = *one.current;
    try {
      options.stop = stop;
      plan = compiled(tune_snapshot(problem_, options_, options, target, index), options, target);
    } catch (const std::exception& error) {
      plan.choice.description += fmt::format(". The search failed: {}", error.what());
    } catch (...) {
      plan.choice.description += ". The search failed in a function of the application's";
    }
    const std::scoped_lock lock(one.mutex);
    one.switch_to(std::move(plan));
  });
}

void CasePlanner::plan(Case& one, const PlannedCall& call) {
  const std::scoped_lock lock(one.mutex);
  if (one.current != nullptr && !can_start_search(one)) return;
  const Options options = signature_.options_for(call.arguments, options_.tuning);
  const Instance outline(outline_, options, call.target);
  if (one.current == nullptr) {
    if (capture_) capture_->note_shape(outline);
    if (capture_ && capture_->wants_data(outline)) {
      capture_->write_launch(Instance(problem_, options, call.target), given_,
                             snapshot_of(outline, signature_, call.arguments, call.stream));
    }
    one.switch_to(first_plan(outline, options, call));
    one.awaits_search =
        options_.when_untuned == WhenUntuned::tune_in_background && !one.plans[0].choice.is_tuned;
  }
  if (!can_start_search(one)) return;
  search_in_background(one, with_snapshot(options, outline, call), call);
  one.awaits_search = false;
}

}  // namespace hiptune
