#pragma once

#include <boost/context/fiber.hpp>
#include <vector>

#include "backends/cpu/sanitizer.hpp"

namespace hiptune {

/// Runs a grid a block at a time, with one fiber a GPU thread. A fiber runs until it meets a
/// barrier or a wave operation.
class BlockRunner {
 public:
  /// Throws KernelFault where sanitized code does wrong.
  void run(const hiptune_cpu::Entry& entry, const Call& call);

 private:
  enum class State { ready, at_exchange, at_barrier, done };

  struct Thread {
    boost::context::fiber fiber;
    hiptune_cpu::Index index{};
    State state = State::done;
    int site = 0;
    const void* barrier = nullptr;
    unsigned long long value = 0;
  };

  static void barrier();
  static void access(const void* at, unsigned long bytes, hiptune_cpu::Access kind,
                     const void* site);
  static const hiptune_cpu::Exchange& exchange(unsigned long long value, int site);

  void add_thread();
  void pause(State state);
  void run_block(std::size_t count);
  void require_one_barrier(std::size_t count);
  [[noreturn]] void abandon_launch(const std::string& fault);
  void run_wave(std::size_t first, std::size_t end);
  bool release_exchange(std::size_t first, std::size_t end);

  Sanitizer* sanitizer_ = nullptr;
  Actor actor_;
  std::optional<std::string> fault_;
  const hiptune_cpu::Entry* entry_ = nullptr;
  std::vector<void*> arguments_;
  hiptune_cpu::Exchange exchange_{};
  Thread* current_ = nullptr;
  boost::context::fiber scheduler_;
  /// Fibers are kept from launch to launch, since making a stack costs a system call.
  std::vector<Thread> threads_;
};

}  // namespace hiptune
