// A GPU, a compiler and a clock that follow a script. The scheduler, the final round and the timing
// loop that run on them are the real ones.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "backends/compiler.hpp"
#include "backends/device.hpp"
#include "support/clock.hpp"

namespace hiptune::testing {

/// What one launch of a scripted kernel does.
struct FakeLaunch {
  enum class Effect { right, wrong, fault, hang };

  double ms = 1;
  Effect effect = Effect::right;
  double watts = 100;
};

/// A launch that never ends throws this, since a test cannot wait for it.
struct FakeHang {};

/// While one exists, hiptune's clock stands still unless the script moves it.
class FakeGpu {
 public:
  FakeGpu();
  FakeGpu(const FakeGpu&) = delete;
  FakeGpu& operator=(const FakeGpu&) = delete;
  ~FakeGpu();

  static Target target();
  static void pass(double milliseconds);
  /// Returns the fake time since this object was made.
  static double seconds();

  /// Reads the macro ID from the source, which says which scripted kernel the code stands for.
  CompileResult compile(const CompileRequest& request);
  std::unique_ptr<Device> open();

  /// Decides each launch, given the kernel's ID. The reference always takes 1 ms and is right.
  std::function<FakeLaunch(int id)> script;
  std::set<int> uncompilable;
  double compile_ms = 50;
  /// The energy counter moves every 100 ms, as NVIDIA's does, unless it is stuck.
  bool energy_counter_is_stuck = false;
  /// Makes the large copy that measures the bandwidth ruin the device.
  bool bandwidth_copy_faults = false;

  /// The steps of the timing loop in order: "flush", "gate", "start", "kernel 3", "stop", "open".
  std::vector<std::string> log;
  /// How long the device has worked, in milliseconds.
  double busy_ms = 0;
  std::vector<int> compiled;
  int times_opened = 0;
};

}  // namespace hiptune::testing
