// Runs a kernel's threads as fibers. It is linked to every kernel that the stand-in compiles.
#include <ucontext.h>

#include <array>
#include <cstddef>

#include "backends/embedded/cpu/abi.hpp"

extern "C" {
/// The kernel's own module defines this.
void stand_in_call(void** arguments);
alignas(1024) char global_smem[hiptune_cpu::kMaxSharedBytes];
}

namespace {

constexpr unsigned kWave = 32;
constexpr std::size_t kStackBytes = std::size_t{256} << 10;

/// One launch in so many runs its blocks backwards, so that a race between blocks shows at times.
constexpr unsigned kLaunchesPerReversal = 5;

enum class State { ready, at_shuffle, at_barrier, done };

struct Thread {
  ucontext_t context{};
  State state = State::ready;
  /// A lane may be one shuffle ahead of another, so it offers its values in two places in turn.
  std::array<int, 2> offers{};
  unsigned shuffles = 0;
};

hiptune_cpu::Runtime runtime;
ucontext_t scheduler;
std::array<Thread, 1024> threads;
std::array<std::array<char, kStackBytes>, 1024> stacks;
unsigned current = 0;
unsigned launches = 0;
void** present_arguments = nullptr;

void wait_as(State state) {
  threads[current].state = state;
  ::swapcontext(&threads[current].context, &scheduler);
}

void run_thread() {
  stand_in_call(present_arguments);
  wait_as(State::done);
}

/// Resumes the threads in this state, and returns whether there were any.
bool resume(unsigned first, unsigned end, State state) {
  bool any = false;
  for (current = first; current < end; ++current) {
    if (threads[current].state != state) continue;
    any = true;
    ::swapcontext(&scheduler, &threads[current].context);
  }
  return any;
}

void run_block(void** arguments) {
  const unsigned count = runtime.block_size.x;
  present_arguments = arguments;
  if (runtime.block.x + runtime.block.y + runtime.block.z == 0) ++launches;
  for (unsigned i = 0; i < count; ++i) {
    threads[i] = {};
    ::getcontext(&threads[i].context);
    threads[i].context.uc_stack = {stacks[i].data(), 0, kStackBytes};
    ::makecontext(&threads[i].context, run_thread, 0);
  }
  for (State state = State::ready; threads[0].state != State::done; state = State::at_barrier) {
    for (unsigned first = 0; first < count; first += kWave) {
      for (State next = state; resume(first, first + kWave, next);) next = State::at_shuffle;
    }
  }
}

/// The cpu backend calls this for every thread.
void run_from_first_thread(void** arguments) {
  if (runtime.thread.x == 0) run_block(arguments);
}

}  // namespace

extern "C" {

extern const hiptune_cpu::Entry stand_in_entry;
const hiptune_cpu::Entry stand_in_entry{&runtime, run_from_first_thread, nullptr, kWave};

void stand_in_launch(const unsigned* grid, unsigned block, void** arguments) {
  runtime.grid_size = {grid[0], grid[1], grid[2]};
  runtime.block_size = {block, 1, 1};
  for (unsigned i = 0; i < grid[0] * grid[1] * grid[2]; ++i) {
    runtime.block = {i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]};
    run_block(arguments);
  }
}

/// The registers come in the order of SPECIAL_REGISTERS.
unsigned stand_in_register(int which) {
  const auto& [x, y, z] = runtime.block;
  const auto& [width, height, depth] = runtime.grid_size;
  return std::array{current, launches % kLaunchesPerReversal == 0 ? width - 1 - x : x,
                    y,       z,
                    width,   height,
                    depth}[which];
}

void stand_in_barrier() { wait_as(State::at_barrier); }

/// The modes come in the order of SHUFFLES.
int stand_in_shuffle(int mode, int value, unsigned operand) {
  const unsigned turn = threads[current].shuffles++ % 2;
  threads[current].offers[turn] = value;
  wait_as(State::at_shuffle);
  const unsigned lane = current % kWave;
  const unsigned source = std::array{lane ^ operand, lane - operand, operand % kWave}[mode];
  return source < kWave ? threads[current - lane + source].offers[turn] : value;
}
}
