#pragma once

#include <boost/context/fiber.hpp>
#include <vector>

#include "backends/device.hpp"
#include "cpu/abi.hpp"

namespace hiptune {

/// Runs a grid a block at a time, with one fiber a GPU thread. A fiber runs until it meets a
/// barrier or a wave operation.
class BlockRunner {
 public:
  explicit BlockRunner(int wave_size) : wave_size_(wave_size) {}

  void run(const hiptune_cpu::Entry& entry, const Call& call);

 private:
  enum class State { ready, at_exchange, at_barrier, done };

  struct Thread {
    boost::context::fiber fiber;
    hiptune_cpu::Index index{};
    State state = State::done;
    int site = 0;
    unsigned long long value = 0;
  };

  static void barrier();
  static const hiptune_cpu::Exchange& exchange(unsigned long long value, int site);

  void add_thread();
  void pause(State state);
  void run_block(std::size_t count);
  void run_wave(std::size_t first, std::size_t end);
  bool release_exchange(std::size_t first, std::size_t end);

  std::size_t wave_size_;
  const hiptune_cpu::Entry* entry_ = nullptr;
  std::vector<void*> arguments_;
  hiptune_cpu::Exchange exchange_{};
  Thread* current_ = nullptr;
  boost::context::fiber scheduler_;
  /// Fibers are kept from launch to launch, since making a stack costs a system call.
  std::vector<Thread> threads_;
};

}  // namespace hiptune
