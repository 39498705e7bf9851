#include "hiptune/launcher.hpp"

#include <pthread.h>

#include <set>
#include <shared_mutex>

#include "launcher/bound_launches.hpp"
#include "launcher/planner.hpp"
#include "launcher/runtime_modules.hpp"

namespace hiptune {
namespace {

/// A route's key starts with the context, the stream and perhaps the thread.
constexpr std::ptrdiff_t kStreamKeySize = 3;
/// In HIP and in CUDA, this handle stands for another stream on each thread.
constexpr std::intptr_t kStreamPerThread = 2;

/// Counts the forks that lie between the first process and this one.
std::atomic<int>& forks() {
  static std::atomic<int> count = 0;
  [[maybe_unused]] static const int kRegistered =
      ::pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count;
}

}  // namespace

/// A stream's launches run in order, so all of its plans share one workspace.
struct StreamState {
  /// Held from a call's first launch to its last.
  std::mutex mutex;
  std::unique_ptr<Device> device;
  /// The last is the largest. The others stay, since earlier plans and captured graphs use them.
  std::vector<std::unique_ptr<Allocation>> workspaces;
  std::size_t workspace_size = 0;
  std::map<const Plan*, BoundLaunches> launches;

  Address workspace_for(std::size_t bytes) {
    if (bytes > workspace_size) {
      const std::size_t size = std::max(bytes, 2 * workspace_size);
      workspaces.push_back(device->allocate(size));
      workspace_size = size;
    }
    return workspaces.empty() ? nullptr : workspaces.back()->address();
  }
};

/// A decision, with all that it takes to see whether it serves another call of the same shape.
struct Binding {
  LayoutCode layout;
  Decision decision;
  /// The latest call that it has served.
  CallClass call;
  /// Null where there is nothing to launch.
  BoundLaunches* launches = nullptr;
};

/// The calls of one shape on one stream, whose mutex guards all else in it.
struct DispatchTarget {
  StreamState* stream = nullptr;
  std::optional<CallLayout> layout = {};
  std::uint64_t epoch = 0;
  std::vector<Binding> bindings = {};
};

class Launcher::State {
 public:
  State(const LauncherSetup& setup, const LoadedRuntime& loaded)
      : setup_(setup), loaded_(loaded), planner_(setup, loaded.devices[0].is_gpu()) {
    const std::vector<CallSignature::Slot>& slots = setup.signature.slots();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const bool is_size = slots[i].kind == CallSignature::Slot::Kind::size;
      if (slots[i].is_free)
        free_integers_.emplace_back(
            i, setup.classifier.place_of(is_size ? slots[i].size : slots[i].name, is_size));
    }
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    std::set<std::int64_t> contexts;
    for (const auto& [key, stream] : streams_) contexts.insert(key[0]);
    for (const std::int64_t context : contexts) loaded_.runtime->drain(context);
  }

  Planner& planner() { return planner_; }
  bool is_of_this_process() const { return forks_ == forks().load(std::memory_order_relaxed); }

  const LaunchChoice& launch(void* stream, CallArguments arguments) {
    const CallShape key = key_of(stream, arguments);
    DispatchTarget& route = route_for(key, stream);
    std::unique_lock lock(route.stream->mutex);
    const Binding* const known = binding_for(route, arguments, stream);
    if (known == nullptr) [[unlikely]] {
      // The stream is not held meanwhile, so that a compile or a search holds up no other call.
      lock.unlock();
      return decide_and_launch(route, key[0], stream, arguments);
    }
    if (known->launches != nullptr) known->launches->run(arguments, *route.stream->device);
    return known->decision.plan->choice;
  }

  const LaunchChoice* known_choice(void* stream, CallArguments arguments) {
    DispatchTarget& route = route_for(key_of(stream, arguments), stream);
    const std::scoped_lock lock(route.stream->mutex);
    const Binding* const known = binding_for(route, arguments, stream);
    return known != nullptr ? &known->decision.plan->choice : nullptr;
  }

  ConcreteCall concrete(void* stream, CallArguments arguments) {
    Device& device = *route_for(key_of(stream, arguments), stream).stream->device;
    const int index = loaded_.runtime->current_device();
    return {setup_,
            arguments,
            {loaded_.devices.at(index), index, device, loaded_.runtime->is_capturing(stream)}};
  }

 private:
  CallShape key_of(void* stream, CallArguments arguments) const {
    const auto handle = reinterpret_cast<std::intptr_t>(stream);
    CallShape key;
    key.assign({loaded_.runtime->current_context(), handle,
                handle == kStreamPerThread ? static_cast<std::int64_t>(::pthread_self()) : 0});
    setup_.signature.check_and_extend(arguments, key);
    return key;
  }

  DispatchTarget& route_for(const CallShape& key, void* stream) {
    {
      const std::shared_lock lock(mutex_);
      if (const auto known = targets_.find(key); known != targets_.end()) return known->second;
    }
    const std::scoped_lock lock(mutex_);
    const CallShape stream_key(key.begin(), key.begin() + kStreamKeySize);
    StreamState& state = streams_[stream_key];
    if (!state.device) state.device = loaded_.runtime->attach(stream);
    return targets_.try_emplace(key, DispatchTarget{.stream = &state}).first->second;
  }

  bool serves(Binding& binding, CallArguments arguments) const {
    if (free_integers_.empty()) return true;
    for (const auto& [slot, number] : free_integers_)
      binding.call.numbers[number] = arguments[slot].integer;
    return setup_.classifier.covers(binding.decision.passed, binding.decision.ranges, binding.call);
  }

  const Binding* binding_for(DispatchTarget& route, CallArguments arguments, void* stream) const {
    if (route.bindings.empty() || route.epoch != planner_.epoch()) return nullptr;
    const LayoutCode layout = route.layout->code_of(arguments);
    for (Binding& binding : route.bindings) {
      if (binding.layout == layout && serves(binding, arguments) &&
          (binding.decision.validity == Decision::Validity::lasting ||
           loaded_.runtime->is_capturing(stream)))
        return &binding;
    }
    return nullptr;
  }

  const LaunchChoice& decide_and_launch(DispatchTarget& route, std::int64_t context, void* stream,
                                        CallArguments arguments) {
    constexpr std::size_t kMostBindings = 32;
    const std::uint64_t epoch = planner_.epoch();
    const ConcreteCall call = concrete(stream, arguments);
    Binding binding{call.layout.code_of(arguments), planner_.decide(call), call.call_class};
    const Plan& plan = *binding.decision.plan;
    if (call.site.is_capturing && needs_uploads(plan.compiled.workload))
      return launch_as_outside_capture(plan, context, arguments, *route.stream->device);
    StreamState& state = *route.stream;
    const std::scoped_lock lock(modules_mutex_, state.mutex);
    if (plan.compiled.program) {
      loaded_.runtime->beside_capture([&] { binding.launches = &bound(plan, context, state); });
      binding.launches->run(arguments, *state.device);
    }
    if (std::exchange(route.epoch, epoch) != epoch) route.bindings.clear();
    if (route.bindings.size() == kMostBindings) route.bindings.pop_back();
    if (!route.layout) route.layout = call.layout;
    if (binding.decision.validity != Decision::Validity::this_call)
      route.bindings.insert(route.bindings.begin(), std::move(binding));
    return plan.choice;
  }

  BoundLaunches& bound(const Plan& plan, std::int64_t context, StreamState& state) {
    if (const auto known = state.launches.find(&plan); known != state.launches.end())
      return known->second;
    const CompiledChoice& compiled = plan.compiled;
    // Streams must not share a module whose variables each call fills.
    const StreamState* const user = compiled.workload.variables.empty() ? nullptr : &state;
    std::unique_ptr<Module>& module = modules_[{context, user, compiled.program.get()}];
    if (!module) module = state.device->load(compiled.program->code);
    return state.launches
        .try_emplace(&plan, compiled, *module, setup_.signature, *state.device,
                     state.workspace_for(workspace_bytes(compiled.workload)))
        .first->second;
  }

  /// A capture forbids uploads, so the graph shares the inputs that another stream has prepared.
  const LaunchChoice& launch_as_outside_capture(const Plan& plan, std::int64_t context,
                                                CallArguments arguments, Device& device) {
    const std::shared_lock lock(mutex_);
    for (auto& [key, state] : streams_) {
      const std::scoped_lock stream_lock(state.mutex);
      const auto known = state.launches.find(&plan);
      if (key[0] != context || known == state.launches.end()) continue;
      known->second.run(arguments, device);
      return plan.choice;
    }
    throw Error("a launcher must be called with these sizes once before a stream is captured");
  }

  const LauncherSetup& setup_;
  const LoadedRuntime& loaded_;
  int forks_ = forks();
  /// The place of each among the arguments, and among the numbers of a CallClass.
  std::vector<std::pair<std::size_t, std::size_t>> free_integers_;
  /// Comes before what refers to its plans.
  Planner planner_;
  std::mutex modules_mutex_;
  std::map<std::tuple<std::int64_t, const StreamState*, const Program*>, std::unique_ptr<Module>>
      modules_;
  /// Guards the next two maps, but not what they hold.
  std::shared_mutex mutex_;
  std::map<CallShape, StreamState> streams_;
  std::map<CallShape, DispatchTarget> targets_;
};

/// A forked child has none of the other threads, which may have held any lock. It therefore leaves
/// its parent's state alone, and makes one of its own.
class Launcher::StateOfProcess {
 public:
  StateOfProcess(const Problem& problem, const LauncherOptions& options)
      : loaded_(load_runtime(options.session.backend)), setup_(problem, options) {
    Target& first = loaded_.devices[0];
    if (!first.is_gpu()) first.wave_size = options.session.wave_size.value_or(first.wave_size);
    state_ = new State(setup_, loaded_);
  }
  StateOfProcess(const StateOfProcess&) = delete;
  StateOfProcess& operator=(const StateOfProcess&) = delete;
  ~StateOfProcess() {
    if (state_.load()->is_of_this_process()) delete state_.load();
  }

  const LauncherSetup& setup() const { return setup_; }
  Backend backend() const { return loaded_.devices[0].backend; }

  State& get() {
    State* known = state_.load(std::memory_order_acquire);
    if (known->is_of_this_process()) [[likely]]
      return *known;
    auto own = std::make_unique<State>(setup_, loaded_);
    return state_.compare_exchange_strong(known, own.get()) ? *own.release() : *known;
  }

 private:
  LoadedRuntime loaded_;
  LauncherSetup setup_;
  std::atomic<State*> state_;
};

std::vector<KernelParameter> launcher_parameters(const Problem& problem,
                                                 const LauncherOptions& options) {
  const CallSignature signature(validate(problem.definition()), options, {});
  std::vector<KernelParameter> parameters;
  for (const CallSignature::Slot& slot : signature.slots()) {
    const bool is_buffer = slot.kind == CallSignature::Slot::Kind::buffer;
    parameters.push_back({.name = slot.name,
                          .type = slot.type,
                          .is_pointer = is_buffer,
                          .points_to_const = is_buffer && !slot.is_written});
  }
  return parameters;
}

Launcher::Launcher(const Problem& problem, const LauncherOptions& options)
    : state_(std::make_unique<StateOfProcess>(problem, options)) {}
Launcher::Launcher(Launcher&&) noexcept = default;
Launcher& Launcher::operator=(Launcher&&) noexcept = default;
Launcher::~Launcher() = default;

const LaunchChoice& Launcher::launch(void* stream, std::span<const LaunchArgument> arguments) {
  if (const ValidatedProblem& problem = state_->setup().problem; problem.host.compiler) [[unlikely]]
    throw InputError(problem.name + ": the application launches an ExternalCompiler's kernels");
  return state_->get().launch(stream, arguments);
}

const LaunchChoice& Launcher::choose(void* stream, std::span<const LaunchArgument> arguments) {
  State& state = state_->get();
  // An external kernel's plan has no program, so this only binds the choice to such calls.
  if (state_->setup().problem.host.compiler) return state.launch(stream, arguments);
  return state.planner().decide(state.concrete(stream, arguments)).plan->choice;
}

const LaunchChoice* Launcher::known_choice(void* stream,
                                           std::span<const LaunchArgument> arguments) {
  return state_->get().known_choice(stream, arguments);
}

Results Launcher::tune(void* stream, std::span<const LaunchArgument> arguments, Options options,
                       const std::optional<SessionOptions>& session) {
  State& state = state_->get();
  return state.planner().tune(state.concrete(stream, arguments), std::move(options),
                              session.value_or(state_->setup().options.session));
}

std::size_t Launcher::checks() const { return state_->get().planner().checks(); }

const std::vector<std::string>& Launcher::signature() const {
  return state_->setup().signature.names();
}

Backend Launcher::backend() const { return state_->backend(); }

void Launcher::wait_for_tuning() { state_->get().planner().wait_for_searches(); }

}  // namespace hiptune
