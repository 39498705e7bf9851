#include "launcher/planner.hpp"

#include <fmt/format.h>

#include "engine/metrics.hpp"
#include "launcher/selection.hpp"

namespace hiptune {

Planner::Planner(const LauncherSetup& setup, bool on_gpu)
    : setup_(setup), store_(setup, on_gpu), searcher_(setup, store_, [this] { ++epoch_; }) {}

Decision Planner::decide(const ConcreteCall& call) {
  if (const std::optional<Capture>& capture = setup_.capture; capture && !call.site.is_capturing) {
    capture->note_shape(call.instance);
    if (capture->wants_data(call.instance))
      capture->write_launch(call.instance, setup_.given,
                            host_copies_of(call, [](const Argument&) { return true; }));
  }
  Decision decision;
  try {
    Selection selection(*this, call);
    decision = selection.decide();
    warn_once(selection.warnings());
  } catch (const NoRoomForCopies& lack) {
    decision = Selection(*this, call, lack.what()).decide();
    warn_once({fmt::format("{}, so it runs {}", lack.what(), decision.plan->choice.description)});
  }
  warn_once(store_.warnings());
  warn_once(decision.plan->choice.warnings);
  return decision;
}

Results Planner::tune(const ConcreteCall& call, Options options, const SessionOptions& session) {
  if (call.site.is_capturing)
    throw Error(setup_.problem.name + ": it cannot be tuned while a stream is captured");
  if (options.output) throw option_error("Options::output", "a launcher writes no results file");
  options.precision = call.options.precision;
  options.sizes = call.options.sizes;
  options.scalars = call.options.scalars;
  Results results = Selection(*this, call).tune(std::move(options), session);
  {
    // Whoever asks for a search gets its warnings, even for the second time.
    const std::scoped_lock lock(mutex_);
    for (const std::string& warning : results.warnings) warned_.erase(warning);
  }
  warn_once(store_.warnings());
  warn_once(results.warnings);
  return results;
}

const Plan* Planner::keep(const ConcreteCall& call, Plan&& plan) {
  CallShape shape;
  setup_.signature.check_and_extend(call.arguments, shape);
  const LaunchChoice& choice = plan.choice;
  const std::string name =
      fmt::format("{} {} {} {} {} {} {}", call.site.device_index, fmt::join(shape, " "),
                  fmt::ptr(plan.compiled.program.get()), choice.description, choice.is_tuned,
                  choice.verified, fmt::join(choice.warnings, " "));
  const std::scoped_lock lock(mutex_);
  return &plans_.try_emplace(name, std::move(plan)).first->second;
}

void Planner::warn_once(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    if (const std::scoped_lock lock(mutex_); !warned_.insert(warning).second) continue;
    const std::string line = fmt::format("{}: {}", setup_.problem.name, warning);
    if (setup_.options.on_warning) {
      setup_.options.on_warning(line);
    } else {
      std::fputs(fmt::format("hiptune: warning: {}\n", one_line(line)).c_str(), stderr);
    }
  }
}

const Plan* Planner::plan_for_idle_call(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = idle_calls_.find(name);
  return found == idle_calls_.end() ? nullptr : found->second;
}

void Planner::note_idle_call(const std::string& name, const Plan* plan) {
  const std::scoped_lock lock(mutex_);
  idle_calls_[name] = plan;
}

bool Planner::is_worth_a_check(const std::string& name, bool has_just_failed) {
  const std::scoped_lock lock(mutex_);
  if (has_just_failed) unlaunchable_.insert(name);
  return !unlaunchable_.contains(name);
}

}  // namespace hiptune
