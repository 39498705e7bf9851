#include "engine/pipeline.hpp"

#include <algorithm>

#include "engine/limits.hpp"
#include "measure/bench.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

/// Of several kernels, the most that any takes.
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

void prune_if_over_limits(Entry& entry, const Target& target) {
  if (std::optional<std::string> reason = over_limits(entry.candidate, target)) {
    entry.trial.status = Status::pruned;
    entry.trial.message = std::move(*reason);
  }
}

}  // namespace

Pipeline::Pipeline(const Instance& instance, CompilePool& pool, const Meters& meters, Trace& trace)
    : instance_(instance), pool_(pool), trace_(trace) {
  for (const auto& meter : meters) meters_.push_back(meter.get());
}

void Pipeline::prepare(const Instance& judge, const RunOptions& options) {
  sanitizes_ = options.sanitize;
  setup_ = {0, instance_.target(), options.method, {}, {}, judge.test_cases(), options.sanitize};
  if (!meters_.empty()) require_room(setup_);
  // Where nothing is measured, the toolkit still shows whether the compiler knows the target.
  toolkit_ticket_ = pool_.submit(Toolkit::compile_request(setup_.target));
  if (meters_.empty() || !instance_.problem().reference) return;
  std::vector<std::optional<Workload>> workloads;
  workloads.reserve(setup_.cases.size());
  for (const TestCase& test : setup_.cases) workloads.emplace_back(test.reference);
  if (const auto reason = over_limits({{}, workloads}, setup_.target)) {
    throw Error("the reference cannot be launched: {}", *reason);
  }
  reference_ticket_ =
      pool_.submit({judge.reference_code(), setup_.target.architecture, judge.target().wave_size});
}

void Pipeline::advance_setup() {
  if (!toolkit_ticket_ && !reference_ticket_) return;
  if (toolkit_ticket_) {
    std::optional<Compiled> toolkit = pool_.take(*toolkit_ticket_);
    if (!toolkit) return;
    if (!toolkit->result.program) {
      throw Error("cannot compile for {}{}: {}. The compiler is {}", setup_.target.architecture,
                  toolkit->status == Status::timed_out ? "" : ", which the compiler may not know",
                  toolkit->message, pool_.identity());
    }
    setup_.toolkit = std::move(*toolkit->result.program);
    toolkit_ticket_.reset();
  }
  if (reference_ticket_) {
    std::optional<Compiled> reference = pool_.take(*reference_ticket_);
    if (!reference) return;
    if (!reference->result.program) {
      throw Error("the reference does not compile: {}\n{}", reference->message,
                  trimmed(reference->result.log));
    }
    note_compile(*reference, reference_.emplace());
    setup_.reference = std::move(reference->result.program);
    reference_ticket_.reset();
  }
  for (Meter* meter : meters_) meter->prepare(setup_);
}

bool Pipeline::prepared() const {
  return meters_.empty() ? !toolkit_ticket_ : meters_[0]->prepared().has_value();
}

std::optional<Trial> Pipeline::reference() const {
  std::optional<Trial> row = reference_;
  if (row) row->timing = meters_[0]->prepared()->reference;
  return row;
}

void Pipeline::begin(Config config) {
  Entry entry{{}, {instance_.space().assignment(config)}, {{}, instance_.workloads(config)}};
  entry.config = std::move(config);
  for (std::size_t i = 0; i < setup_.cases.size(); ++i) {
    if (!entry.candidate.workloads[i]) entry.trial.skipped.push_back(setup_.cases[i].label);
  }
  prune_if_over_limits(entry, setup_.target);
  if (entry.trial.status != Status::ok) {
    compiled_.push_back(std::move(entry));
    return;
  }
  const CompilePool::Ticket ticket =
      pool_.submit({instance_.code(entry.config, entry.candidate.workloads),
                    setup_.target.architecture, setup_.target.wave_size, sanitizes_});
  compiling_.emplace(ticket, std::move(entry));
}

void Pipeline::finish(Entry entry, Compiled compiled) {
  note_compile(compiled, entry.trial);
  if (compiled.result.program) {
    entry.candidate.program = std::move(*compiled.result.program);
    entry.trial.identity = content_hash(encode({Measure{{entry.candidate}}, {}}));
    prune_if_over_limits(entry, setup_.target);
  }
  compiled_.push_back(std::move(entry));
}

std::optional<Entry> Pipeline::take() {
  if (compiled_.empty()) return std::nullopt;
  Entry entry = std::move(compiled_.front());
  compiled_.pop_front();
  return entry;
}

void Pipeline::clear() {
  pool_.clear();
  compiling_.clear();
  compiled_.clear();
}

void Pipeline::advance() {
  std::vector<Worker*> workers = pool_.workers();
  for (Meter* meter : meters_) workers.push_back(meter->worker());
  {
    const ScopedTimer timer(trace_, Activity::wait);
    Worker::wait_for_any(workers);
  }
  for (Meter* meter : meters_) meter->update();
  pool_.update();
  advance_setup();
  for (auto job = compiling_.begin(); job != compiling_.end();) {
    std::optional<Compiled> compiled = pool_.take(job->first);
    if (compiled) finish(std::move(job->second), std::move(*compiled));
    job = compiled ? compiling_.erase(job) : std::next(job);
  }
}

}  // namespace hiptune
