#include "engine/pipeline.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "engine/external_launch.hpp"
#include "engine/limits.hpp"
#include "measure/evaluator.hpp"
#include "model/architectures.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

/// Returns the most that any of the kernels takes.
Resources most_resources(const Program& program) {
  Resources most;
  for (const CompiledKernel& kernel : program.kernels) {
    most = {std::max(most.registers, kernel.resources.registers),
            std::max(most.spills, kernel.resources.spills),
            std::max(most.shared_bytes, kernel.resources.shared_bytes)};
  }
  return most;
}

void note_compile(const Compiled& compiled, Trial& trial) {
  trial.status = compiled.status;
  trial.message = compiled.message;
  trial.cached = compiled.result.cached;
  if (compiled.result.milliseconds > 0) trial.compile_ms = compiled.result.milliseconds;
  if (compiled.result.program) {
    trial.resources = most_resources(*compiled.result.program);
  } else {
    trial.log = compiled.result.log;
  }
}

void note_occupancy(PendingTrial& entry, const Target& target) {
  for (const LaunchSpec& launch : entry.candidate.workloads[0]->launches) {
    if (launch.kernel != entry.trial.kernel) continue;
    entry.trial.resources->occupancy =
        occupancy_of(target, entry.candidate.program.kernel(launch.kernel).resources,
                     launch.block[0] * launch.block[1] * launch.block[2], launch.shared_bytes);
    return;
  }
}

/// hiprtc ends its process on an architecture that it does not know, and NVRTC names it.
Error cannot_compile(const Compiled& compiled, const Target& target, const std::string& compiler) {
  constexpr std::size_t kShownCharacters = 2000;
  const bool has_died =
      compiled.status == Status::compile_failed && compiled.result.milliseconds == 0;
  const std::string_view log = trimmed(compiled.result.log).substr(0, kShownCharacters);
  return Error(fmt::format("cannot compile for {}{}: {}. The compiler is {}{}{}",
                           target.architecture, has_died ? ", which the compiler may not know" : "",
                           compiled.message, compiler, log.empty() ? "" : ", and it said:\n", log));
}

void prune_if_over_limits(PendingTrial& entry, const Target& target) {
  if (std::optional<std::string> reason = over_limits(entry.candidate, target)) {
    entry.trial.status = Status::pruned;
    entry.trial.message = std::move(*reason);
  }
}

}  // namespace

std::string first_kernel_of(const Workload& workload) {
  const auto launch = std::ranges::find_if(workload.launches, [](const LaunchSpec& one) {
    return std::ranges::count(one.grid, 0) == 0;
  });
  return launch == workload.launches.end() ? std::string() : launch->kernel;
}

Pipeline::Pipeline(const Instance& instance, SessionState& session,
                   std::vector<DeviceWorker*> devices, const std::stop_token& stop)
    : instance_(instance),
      session_pool_(session.compilers(instance.target().backend, stop)),
      forked_(
          instance.problem().host.compiler
              ? session.fork_compilers(*instance.problem().host.compiler, instance.target().backend)
              : nullptr),
      pool_(forked_ ? forked_->pool() : session_pool_),
      devices_(std::move(devices)),
      trace_(session.trace()) {}

CompileRequest Pipeline::request_for(const Assignment& parameters, const Workloads& workloads,
                                     const CodeStyle& style) const {
  CompileRequest request = instance_.compile_request(parameters, workloads, style);
  request.sanitize = task_ == Task::sanitize;
  return request;
}

/// One configuration may fail under any compiler, so a few are kept in reserve.
std::vector<RequestMaker> Pipeline::sample_requests() const {
  constexpr std::size_t kSamples = 3;
  constexpr int kMostDraws = 64;
  std::vector<RequestMaker> makers;
  std::set<Config> seen;
  Random random(0);
  const Space& space = instance_.space();
  for (int draw = 0; draw < kMostDraws && makers.size() < kSamples; ++draw) {
    const std::optional<Config> config =
        draw == 0 && space.listed() ? space.after({}) : space.sample(random);
    if (!config || !seen.insert(*config).second) continue;
    try {
      const Assignment parameters = space.assignment(*config);
      Workloads workloads = instance_.workloads(parameters);
      if (over_limits({{}, workloads}, setup_.target)) continue;
      request_for(parameters, workloads, {});
      makers.emplace_back(
          [this, parameters, workloads = std::move(workloads)](const CodeStyle& style) {
            return request_for(parameters, workloads, style);
          });
    } catch (const ExpressionError&) {
      // The search reports this when it comes to the configuration.
    }
  }
  return makers;
}

void Pipeline::require_launchable_reference() const {
  Workloads workloads;
  workloads.reserve(setup_.cases.size());
  for (const TestCase& test : setup_.cases) workloads.emplace_back(test.reference);
  if (const std::optional<std::string> reason = over_limits({{}, workloads}, setup_.target))
    throw Error(fmt::format("the reference cannot be launched: {}", *reason));
}

CompilerChoice Pipeline::prepare(const Instance& judge, const Options& options, Task task) {
  task_ = task;
  judge_ = &judge;
  const ValidatedProblem& problem = instance_.problem();
  launch_timeout_s_ = options.launch_timeout_s;
  setup_ = {.target = instance_.target(),
            .method = options.timing,
            .cases = devices_.empty() ? judge.test_case_outlines() : judge.test_cases(),
            .untimed = task != Task::tune,
            .reference_is_baseline = !devices_.empty() && judge.needs_baseline(),
            .is_of_call = problem.call.has_value(),
            .data_seed = options.data_seed.value_or(std::random_device()()),
            .energy = task == Task::tune ? options.energy : EnergyOf::none,
            .is_external = forked_ != nullptr};
  is_setting_up_ = true;
  // A run that was refused may have left compiles behind.
  session_pool_.cancel();
  pool_.reset_timeout();
  if (!devices_.empty()) require_room(setup_);
  // Where nothing is measured, compiling the utility kernels still shows whether the compiler knows
  // the target.
  utilities_ticket_ = session_pool_.submit(UtilityKernels::compile_request(setup_.target),
                                           CompilePool::Purpose::other);
  std::optional<CompilerChooser> for_reference;
  const RequestMaker reference_request = [&](const CodeStyle& style) {
    return judge.reference_request(style);
  };
  if (!devices_.empty() && problem.reference) {
    require_launchable_reference();
    for_reference.emplace(pool_,
                          styles_for(problem, problem.source_of_reference(),
                                     problem.reference->launches, options.compiler),
                          CompilePool::Purpose::other);
    for_reference->start([&] { return std::vector{reference_request}; });
  }
  CompilerChooser for_kernels(
      pool_, styles_for(problem, problem.kernel_source, problem.launches, options.compiler),
      CompilePool::Purpose::configuration);
  for_kernels.start([&] { return sample_requests(); });
  CompilerChoice choice = for_kernels.finish(for_reference ? &*for_reference : nullptr);
  style_ = choice.style;
  if (for_reference) {
    const CompilerChoice own = for_reference->finish();
    reference_ticket_ = pool_.submit(reference_request(own.style), CompilePool::Purpose::other);
    note_on_reference_ = own.note;
  }
  if (setup_.reference_is_baseline) {
    std::ranges::move(judge.baselines(), std::back_inserter(baselines_));
    take_next_baseline();
  }
  // A journal's fingerprint names the baseline. A vote has no journal, so its compiles can begin.
  while (baseline_ticket_ && !setup_.is_of_vote()) {
    pool_.await(*baseline_ticket_);
    advance_baseline();
  }
  return choice;
}

void Pipeline::advance_setup() {
  if (!is_setting_up_) return;
  advance_baseline();
  if (utilities_ticket_) {
    std::optional<Compiled> utilities = session_pool_.take(*utilities_ticket_);
    if (!utilities) return;
    if (!utilities->result.program)
      throw cannot_compile(*utilities, setup_.target, session_pool_.identity());
    setup_.utilities = std::move(*utilities->result.program);
    utilities_ticket_.reset();
  }
  if (reference_ticket_) {
    std::optional<Compiled> reference = pool_.take(*reference_ticket_);
    if (!reference) return;
    if (!reference->result.program) {
      throw Error(fmt::format("the reference does not compile: {}\n{}{}{}", reference->message,
                              trimmed(reference->result.log),
                              note_on_reference_.empty() ? "" : "\n", note_on_reference_));
    }
    note_compile(*reference, reference_.emplace());
    included_files_.merge(reference->result.included_files.value_or(FileHashes()));
    setup_.reference = std::move(reference->result.program);
    reference_ticket_.reset();
  }
  is_setting_up_ = baseline_ticket_.has_value();
  if (!is_setting_up_) prepare_devices();
}

void Pipeline::prepare_devices() {
  const auto call_back = [&problem = instance_.problem()](const HostRequest& host_request) {
    if (host_request.kind == HostRequest::Kind::run_callback)
      return problem.host.callback.value().run();
    problem.call.value().loans.at(host_request.name)();
    return std::string();
  };
  for (DeviceWorker* device : devices_) device->prepare(setup_, launch_timeout_s_, call_back);
  const EvaluatorSetup other_sizes{.reference = setup_.reference,
                                   .cases = {std::next(setup_.cases.begin()), setup_.cases.end()}};
  hash_of_other_sizes_ = content_hash(encode({other_sizes, {}}));
}

CodeHistory::Audited Pipeline::hashes_of_audit(Candidate candidate) const {
  const std::string code = content_hash(std::exchange(candidate.program.code, {}));
  candidate.workloads[0].reset();
  return {.code = code,
          .other_sizes =
              content_hash(code + hash_of_other_sizes_ +
                           encode({MeasureRequest{.candidates = {std::move(candidate)}}, {}}))};
}

bool Pipeline::prepared() const {
  return devices_.empty() ? !utilities_ticket_ : devices_[0]->prepared().has_value();
}

std::optional<Trial> Pipeline::reference() const {
  std::optional<Trial> row = reference_;
  if (row) row->timing = devices_[0]->prepared()->reference;
  return row;
}

void Pipeline::begin(Config config) {
  PendingTrial entry{.trial = {.parameters = instance_.space().assignment(config)}};
  entry.config = std::move(config);
  try {
    entry.candidate.workloads = instance_.workloads(entry.trial.parameters);
    const Workloads& workloads = entry.candidate.workloads;
    entry.trial.kernel = first_kernel_of(*workloads[0]);
    for (std::size_t i = 0; i < setup_.cases.size(); ++i) {
      if (!workloads[i]) entry.trial.skipped.push_back(setup_.cases[i].label);
    }
    prune_if_over_limits(entry, setup_.target);
    if (entry.trial.status == Status::ok) {
      const CompilePool::Ticket ticket =
          pool_.submit(request_for(entry.trial.parameters, workloads, style_));
      compiling_.emplace(ticket, std::move(entry));
      return;
    }
  } catch (const ExpressionError& error) {
    if (instance_.fails_for_all(error)) throw;
    entry.trial.status = Status::launch_failed;
    entry.trial.message = error.what();
  }
  compiled_.push_back(std::move(entry));
}

void Pipeline::finish(PendingTrial entry, Compiled compiled) {
  note_compile(compiled, entry.trial);
  included_files_.merge(compiled.result.included_files.value_or(FileHashes()));
  if (compiled.result.program) {
    entry.candidate.program = std::move(*compiled.result.program);
    complete_external_launch(entry.candidate);
    note_occupancy(entry, setup_.target);
    entry.trial.identity =
        content_hash(encode({MeasureRequest{.candidates = {entry.candidate}}, {}}));
    prune_if_over_limits(entry, setup_.target);
  }
  compiled_.push_back(std::move(entry));
}

std::optional<PendingTrial> Pipeline::take() {
  if (compiled_.empty()) return std::nullopt;
  PendingTrial entry = std::move(compiled_.front());
  compiled_.pop_front();
  return entry;
}

void Pipeline::clear() {
  session_pool_.cancel();
  pool_.cancel();
  compiling_.clear();
  compiled_.clear();
}

void Pipeline::release() {
  clear();
  for (DeviceWorker* device : devices_) device->release();
}

void Pipeline::advance(double seconds) {
  // A compile that was started early may be over already, and then no worker would end the wait.
  const auto progress = [this] { return std::pair(is_setting_up_, compiling_.size()); };
  const auto before = progress();
  take_compiled();
  if (progress() != before) seconds = 0;
  std::vector<Worker*> workers = pool_.workers();
  if (forked_) std::ranges::copy(session_pool_.workers(), std::back_inserter(workers));
  for (DeviceWorker* device : devices_) {
    if (Worker* worker = device->worker()) workers.push_back(worker);
  }
  {
    const ScopedTimer timer(trace_, Activity::wait);
    Worker::wait_for_any(workers, seconds);
  }
  for (DeviceWorker* device : devices_) device->update();
  replace_failed_baseline();
  pool_.update();
  if (forked_) session_pool_.update();
  take_compiled();
}

void Pipeline::take_compiled() {
  advance_setup();
  for (auto job = compiling_.begin(); job != compiling_.end();) {
    std::optional<Compiled> compiled = pool_.take(job->first);
    if (compiled) finish(std::move(job->second), std::move(*compiled));
    job = compiled ? compiling_.erase(job) : std::next(job);
  }
}

}  // namespace hiptune
