#include "backends/cpu/block_runner.hpp"

#include <algorithm>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <climits>

#include "support/clock.hpp"

namespace hiptune {
namespace {

namespace context = boost::context;

constexpr std::size_t kStackBytes = std::size_t{512} << 10;

/// Starts a stack some way below its top. With every stack at the same place in its page, the
/// variables of all threads would compete for the same few sets of the processor's cache.
class StaggeredStack {
 public:
  explicit StaggeredStack(std::size_t thread) : offset_(thread * kStep % kPageBytes) {}

  context::stack_context allocate() {
    context::stack_context stack = whole_.allocate();
    stack.sp = static_cast<char*>(stack.sp) - offset_;
    stack.size -= offset_;
    return stack;
  }

  void deallocate(context::stack_context stack) noexcept {
    stack.sp = static_cast<char*>(stack.sp) + offset_;
    stack.size += offset_;
    whole_.deallocate(stack);
  }

 private:
  /// Boost rounds the top of a stack down to a multiple of this.
  static constexpr std::size_t kStep = 256;
  static constexpr std::size_t kPageBytes = 4096;

  context::protected_fixedsize_stack whole_{kStackBytes};
  std::size_t offset_;
};

/// Kernels call back through plain function pointers, which cannot carry the runner.
BlockRunner* active_runner = nullptr;

long long nanoseconds() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

hiptune_cpu::Index index_of(std::int64_t x, std::int64_t y, std::int64_t z) {
  return {
      .x = static_cast<unsigned>(x), .y = static_cast<unsigned>(y), .z = static_cast<unsigned>(z)};
}

hiptune_cpu::Index unflatten(const Extent& extent, std::int64_t flat) {
  return index_of(flat % extent[0], flat / extent[0] % extent[1], flat / extent[0] / extent[1]);
}

}  // namespace

void BlockRunner::barrier() {
  active_runner->current_->barrier = __builtin_return_address(0);
  active_runner->suspend(State::at_barrier);
}

void BlockRunner::access(const void* at, unsigned long bytes, hiptune_cpu::Access kind,
                         const void* site) {
  active_runner->origin_.site = site;
  active_runner->fault_ =
      active_runner->sanitizer_->check_access(at, bytes, kind, active_runner->origin_);
  if (active_runner->fault_) active_runner->suspend(State::done);
}

void BlockRunner::abort_launch(const std::string& fault) {
  const hiptune_cpu::Index block = entry_->runtime->block;
  fault_.reset();
  // The fibers are suspended in the middle of the kernel, so the next launch cannot reuse them.
  threads_.clear();
  throw KernelFault(fmt::format("{}, in block ({}, {}, {})", fault, block.x, block.y, block.z));
}

void BlockRunner::require_uniform_barrier(std::size_t count) {
  const auto end = threads_.begin() + static_cast<std::ptrdiff_t>(count);
  const auto waiting = std::ranges::find(threads_.begin(), end, State::at_barrier, &Thread::state);
  if (waiting == end) return;
  const auto other = std::find_if(threads_.begin(), end, [&](const Thread& thread) {
    return thread.state != State::at_barrier || thread.barrier != waiting->barrier;
  });
  if (other == end) return;
  abort_launch(fmt::format(
      "divergent barrier: thread {} waits at {}, but thread {} {}", waiting - threads_.begin(),
      sanitizer_->source_line(waiting->barrier), other - threads_.begin(),
      other->state == State::done ? "has ended without it"
                                  : "at " + sanitizer_->source_line(other->barrier)));
}

const hiptune_cpu::Exchange& BlockRunner::exchange(unsigned long long value, int site) {
  active_runner->current_->exchange_value = value;
  active_runner->current_->exchange_site = site;
  active_runner->suspend(State::at_exchange);
  return active_runner->exchange_;
}

void BlockRunner::suspend(State state) {
  current_->state = state;
  scheduler_ = std::move(scheduler_).resume();
}

void BlockRunner::add_thread() {
  const std::size_t number = threads_.size();
  threads_.emplace_back().fiber =
      context::fiber(std::allocator_arg, StaggeredStack(number),
                     [this](context::fiber&& scheduler) -> context::fiber {
                       context::fiber back = std::move(scheduler);
                       for (;;) {
                         scheduler_ = std::move(back);
                         entry_->run(arguments_.data());
                         current_->state = State::done;
                         back = std::move(scheduler_).resume();
                       }
                     });
}

void BlockRunner::run(const hiptune_cpu::Entry& entry, const Call& call) {
  active_runner = this;
  entry_ = &entry;
  const auto pointers = call.argument_pointers();
  arguments_.assign(pointers.begin(), pointers.end());
  const std::int64_t count = call.block[0] * call.block[1] * call.block[2];
  while (std::ssize(threads_) < count) add_thread();
  for (std::int64_t i = 0; i < count; ++i) threads_[i].index = unflatten(call.block, i);

  hiptune_cpu::Runtime& runtime = *entry.runtime;
  runtime.block_size = index_of(call.block[0], call.block[1], call.block[2]);
  runtime.grid_size = index_of(call.grid[0], call.grid[1], call.grid[2]);
  runtime.barrier = barrier;
  runtime.exchange = exchange;
  runtime.access = access;
  sanitizer_ = static_cast<Sanitizer*>(runtime.sanitizer);
  if (sanitizer_ != nullptr) sanitizer_->begin_launch(call);
  runtime.nanoseconds = nanoseconds;
  for (std::int64_t block = 0; block < call.grid[0] * call.grid[1] * call.grid[2]; ++block) {
    runtime.block = unflatten(call.grid, block);
    run_block(count);
  }
}

void BlockRunner::run_block(std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) threads_[i].state = State::ready;
  for (bool waiting = true; waiting;) {
    ++origin_.block_phase;
    for (std::size_t first = 0; first < count; first += entry_->wave_size) {
      run_wave(first, std::min(first + entry_->wave_size, count));
    }
    if (sanitizer_ != nullptr) require_uniform_barrier(count);
    waiting = false;
    for (std::size_t i = 0; i < count; ++i) {
      if (threads_[i].state != State::at_barrier) continue;
      threads_[i].state = State::ready;
      waiting = true;
    }
  }
}

/// Runs a wave until each of its lanes has finished or is waiting at a barrier.
void BlockRunner::run_wave(std::size_t first, std::size_t end) {
  origin_.wave = static_cast<int>(first) / entry_->wave_size;
  do {
    ++origin_.wave_phase;
    for (std::size_t i = first; i < end; ++i) {
      if (threads_[i].state != State::ready) continue;
      current_ = &threads_[i];
      entry_->runtime->thread = current_->index;
      entry_->runtime->lane = static_cast<int>(i - first);
      origin_.thread = static_cast<int>(i);
      current_->fiber = std::move(current_->fiber).resume();
      if (fault_) {
        abort_launch(fmt::format("{}, by thread {} at {}", *fault_, i,
                                 sanitizer_->source_line(origin_.site)));
      }
    }
  } while (release_exchange(first, end));
}

/// If lanes wait at different wave operations, those earliest in the source continue first. That
/// lets a divergent branch finish before the wave reconverges. Returns false if no lane waits.
bool BlockRunner::release_exchange(std::size_t first, std::size_t end) {
  int earliest = INT_MAX;
  for (std::size_t i = first; i < end; ++i) {
    if (threads_[i].state == State::at_exchange)
      earliest = std::min(earliest, threads_[i].exchange_site);
  }
  if (earliest == INT_MAX) return false;
  exchange_.lanes = 0;
  for (std::size_t i = first; i < end; ++i) {
    if (threads_[i].state != State::at_exchange || threads_[i].exchange_site != earliest) continue;
    exchange_.lanes |= 1ULL << (i - first);
    exchange_.values[i - first] = threads_[i].exchange_value;
    threads_[i].state = State::ready;
  }
  return true;
}

}  // namespace hiptune
