// The cpu backend's scheduler, which runs a kernel's threads as fibers.
#pragma once

#include <boost/context/fiber.hpp>
#include <vector>

#include "backends/cpu/sanitizer.hpp"

namespace hiptune {

/// Runs a grid one block at a time, with one fiber per GPU thread. A fiber runs until it reaches a
/// barrier or a wave operation, such as a shuffle.
class BlockRunner {
 public:
  /// Throws KernelFault if the sanitizer finds a fault in the kernel.
  void run(const hiptune_cpu::Entry& entry, const Call& call);

 private:
  enum class State { ready, at_exchange, at_barrier, done };

  struct Thread {
    boost::context::fiber fiber;
    hiptune_cpu::Index index{};
    State state = State::done;
    /// The wave operation or barrier at which the thread waits.
    int exchange_site = 0;
    const void* barrier = nullptr;
    /// The thread contributes this value to the wave operation.
    unsigned long long exchange_value = 0;
  };

  // Kernels call these three through hiptune_cpu::Runtime.
  static void barrier();
  static void access(const void* at, unsigned long bytes, hiptune_cpu::Access kind,
                     const void* site);
  static const hiptune_cpu::Exchange& exchange(unsigned long long value, int site);

  void add_thread();
  void suspend(State state);
  void run_block(std::size_t count);
  void require_uniform_barrier(std::size_t count);
  [[noreturn]] void abort_launch(const std::string& fault);
  void run_wave(std::size_t first, std::size_t end);
  bool release_exchange(std::size_t first, std::size_t end);

  Sanitizer* sanitizer_ = nullptr;
  AccessOrigin origin_;
  std::optional<std::string> fault_;
  const hiptune_cpu::Entry* entry_ = nullptr;
  std::vector<void*> arguments_;
  hiptune_cpu::Exchange exchange_{};
  Thread* current_ = nullptr;
  boost::context::fiber scheduler_;
  /// Fibers are kept from launch to launch, because creating a stack costs a system call.
  std::vector<Thread> threads_;
};

}  // namespace hiptune
