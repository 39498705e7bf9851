#include "workers/compile_pool.hpp"

#include <algorithm>
#include <cmath>

#include "support/hash.hpp"
#include "workers/machine_faults.hpp"

namespace hiptune {
namespace {

constexpr int kMostCompileAttempts = 3;

WorkerSpec compile_worker(Backend backend, const SessionOptions& options) {
  WorkerSpec spec{"compile", backend, {}, {}};
  if (options.cache_folder) {
    spec.arguments = {*options.cache_folder, std::to_string(options.cache_bytes)};
  }
  spec.environment = {
      // Our own cache is the one that the user can turn off, and that the table tells of.
      "AMD_COMGR_CACHE=0",
      // In memory, the lean header could not take the place of the whole one.
      "AMD_COMGR_USE_VFS=0",
      // A compile frees and regains tens of megabytes. Keeping them saves a tenth of its time.
      "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold=1073741824:"
      "glibc.malloc.mmap_threshold=33554432:glibc.malloc.top_pad=16777216:"
      "glibc.malloc.tcache_count=1000"};
  return spec;
}

std::string_view wheel_for_missing(std::string_view message) {
  if (message.find("libnvrtc.so.12") != std::string_view::npos)
    return ". This build needs NVRTC 12: pip install nvidia-cuda-nvrtc-cu12 "
           "nvidia-cuda-runtime-cu12";
  if (message.find("libnvrtc.so.13") != std::string_view::npos)
    return ". This build needs NVRTC 13: pip install 'nvidia-cuda-nvrtc==13.*' "
           "'nvidia-cuda-runtime==13.*'";
  return "";
}

std::string hash_of(const CompileRequest& request) { return content_hash(encode({request, {}})); }

std::string first_error(std::string_view log) {
  constexpr std::size_t kLongest = 300;
  const std::vector<std::string_view> lines = split(trimmed(log), '\n');
  const auto error = std::find_if(lines.begin(), lines.end(), [](std::string_view line) {
    return lower_case(line).find("error") != std::string::npos;
  });
  return one_line((error == lines.end() ? lines.front() : *error).substr(0, kLongest));
}

}  // namespace

CompilePool::CompilePool(Backend backend, const SessionOptions& options, WorkerContext& context)
    : spec_(compile_worker(backend, options)),
      context_(context),
      fixed_timeout_s_(options.compile_timeout_s),
      timeout_(Timeout::for_compiles(fixed_timeout_s_)) {
  const Cluster& cluster = context.cluster;
  std::vector<std::size_t> counts;
  counts.reserve(cluster.size());
  for (int rank = 0; rank < cluster.size(); ++rank)
    counts.push_back(options.compile_workers ? *options.compile_workers : cluster.cores(rank));
  // The ranks take turns, so that a few jobs spread over them.
  for (std::size_t turn = 0; turn < std::ranges::max(counts); ++turn) {
    for (int rank = 0; rank < cluster.size(); ++rank) {
      if (turn < counts[rank]) slots_.push_back({rank});
    }
  }
  int rank = 0;
  try {
    for (int first = 0; first < cluster.size(); ++first) start(slots_[first]);
    identity_ = slots_[0].worker->await_hello().compiler;
    while (++rank < cluster.size()) {
      const std::string other = slots_[rank].worker->await_hello().compiler;
      if (other != identity_)
        throw Error(fmt::format("its compiler is {}, but rank 0's is {}", other, identity_));
    }
  } catch (const Error& error) {
    throw Error(fmt::format("the {} backend cannot compile{}: {}{}", name_of(backend),
                            rank > 0 ? " on " + cluster.host(rank) : "", error.what(),
                            wheel_for_missing(error.what())));
  }
}

void CompilePool::start(Slot& slot) {
  if (!slot.track) {
    slot.track = context_.trace.add_track(fmt::format("compile {}", &slot - slots_.data()));
  }
  slot.worker = std::make_unique<Worker>(spec_, context_, slot.rank, *slot.track);
}

std::size_t CompilePool::vacancies() const {
  return std::count_if(slots_.begin(), slots_.end(), [](const Slot& slot) { return !slot.job; });
}

CompilePool::Ticket CompilePool::submit(CompileRequest request, Purpose purpose) {
  const std::string hash = hash_of(request);
  if (const auto early = early_.extract(hash)) return early.mapped();
  if (const auto [job, is_new] = followers_.try_emplace(hash); !is_new) {
    job->second.push_back(next_ticket_);
  } else {
    queue_.push_back(
        {.ticket = next_ticket_, .request = std::move(request), .purpose = purpose, .hash = hash});
    dispatch();
  }
  return next_ticket_++;
}

void CompilePool::finish(const Job& job, Compiled compiled) {
  const auto followers = followers_.extract(job.hash);
  for (const Ticket ticket : followers.mapped()) (done_[ticket] = compiled).result.cached = true;
  done_[job.ticket] = std::move(compiled);
}

CompilePool::Ticket CompilePool::submit_early(const CompileRequest& request, Purpose purpose) {
  const Ticket ticket = submit(request, purpose);
  return early_[hash_of(request)] = ticket;
}

const Compiled& CompilePool::await(Ticket ticket) {
  for (update(); !done_.contains(ticket); update()) {
    Worker::wait_for_any(workers(), HUGE_VAL);
    if (context_.stop.stop_requested()) throw Interrupted();
  }
  return done_.at(ticket);
}

void CompilePool::dispatch() {
  for (Slot& slot : slots_) {
    if (slot.job || queue_.empty()) continue;
    slot.job = std::move(queue_.front());
    queue_.pop_front();
    if (!slot.worker) start(slot);
    slot.worker->send(slot.job->request);
    slot.worker->expect_within(timeout_.seconds());
  }
}

void CompilePool::update() {
  for (Slot& slot : slots_) {
    while (slot.worker) {
      std::optional<Worker::Event> event = slot.worker->next_event();
      if (!event) break;
      std::visit([&](auto& content) { handle(slot, std::move(content)); }, *event);
    }
  }
  dispatch();
}

void CompilePool::handle(Slot& slot, Body body) {
  if (const auto* failure = std::get_if<Failure>(&body)) {
    throw Error(fmt::format("the compiler cannot work: {}", failure->message));
  }
  if (std::holds_alternative<Hello>(body)) {
    slot.worker->expect_within(timeout_.seconds());
    return;
  }
  Compiled compiled{.result = std::get<CompileResult>(std::move(body))};
  if (compiled.result.program) {
    if (slot.job->purpose == Purpose::configuration)
      timeout_.observe(compiled.result.milliseconds / 1e3);
  } else {
    require_healthy_machine(compiled.result.log, slot.job->request.code.source);
    compiled.status = Status::compile_failed;
    compiled.message = first_error(compiled.result.log);
  }
  finish(*slot.job, std::move(compiled));
  slot.job.reset();
  slot.worker->expect_within(std::nullopt);
}

void CompilePool::handle(Slot& slot, const Loss& loss) {
  slot.worker.reset();
  std::optional<Job> job = std::exchange(slot.job, std::nullopt);
  if (!job) return;
  if (loss.from_outside && ++job->attempts < kMostCompileAttempts) {
    queue_.push_front(std::move(*job));
    return;
  }
  require_healthy_machine(loss.output, job->request.code.source);
  finish(*job, {loss.timed_out ? Status::timed_out : Status::compile_failed,
                "the compiler " + loss.how,
                {.log = loss.output}});
}

std::optional<Compiled> CompilePool::take(Ticket ticket) {
  auto node = done_.extract(ticket);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

CompilePool::~CompilePool() {
  // All are killed before the first is waited for, so that they wind down together.
  for (Worker* worker : workers()) worker->kill();
}

void CompilePool::cancel() {
  for (const Slot& slot : slots_) {
    if (slot.job && slot.worker) slot.worker->kill();
  }
  for (Slot& slot : slots_) {
    if (slot.job) slot = {.rank = slot.rank, .track = slot.track};
  }
  queue_.clear();
  done_.clear();
  early_.clear();
  followers_.clear();
}

std::vector<Worker*> CompilePool::workers() const {
  std::vector<Worker*> workers;
  for (const Slot& slot : slots_) {
    if (slot.worker) workers.push_back(slot.worker.get());
  }
  return workers;
}

}  // namespace hiptune
