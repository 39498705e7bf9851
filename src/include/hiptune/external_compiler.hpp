// A compiler that lives in the application's own process, as Triton's does. The application also
// launches its kernels, so a launcher only chooses among them. docs/triton.md says how.
#pragma once

#include <array>
#include <filesystem>
#include <functional>

#include "hiptune/value.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// What the application knows of a configuration's launch before it is compiled.
struct ExternalLaunch {
  /// Tells ExternalCompiler::compile what to compile.
  std::string job;
  /// Counts clusters of blocks.
  std::array<std::int64_t, 3> grid{1, 1, 1};
  /// These contiguous buffers are set to zero before each launch.
  std::vector<std::string> zeroed = {};
};

/// One of a buffer's address, a scalar's bytes, and the address of scratch memory.
struct ExternalArgument {
  std::string buffer = {};
  std::string bytes = {};
  std::int64_t scratch_bytes_per_block = 0;
};

/// What only the compiler knows of a kernel.
struct KernelInterface {
  std::vector<ExternalArgument> arguments = {};
  std::int64_t threads_per_block = 1;
  std::int64_t shared_bytes = 0;
  std::int64_t blocks_per_cluster = 1;
  bool cooperative = false;
  /// The relative rounding of arithmetic that is coarser than the buffers' types, as TF32 is.
  double coarse_rounding = 0;
  /// Without atomics, any difference between two runs is a race.
  bool has_atomics = false;
  /// The relative rounding of values that the kernel narrows and then computes with.
  double intermediate_rounding = 0;
};

struct ExternalCode {
  /// Empty where the job does not compile. The log then says why.
  std::string code = {};
  std::string symbol = {};
  KernelInterface interface = {};
  std::string log = {};
};

/// The problem's inouts may turn out to be inputs or outputs. Without a reference, the results on
/// which most configurations agree are the right ones.
struct ExternalCompiler {
  /// Names the compiler and its version.
  std::string identity;
  /// Stands for all that sets this problem apart from others of the same source and arguments.
  std::string variant;
  /// Runs in the caller's thread, and describes the call that this thread is making.
  std::function<ExternalLaunch(const Assignment&)> plan;
  /// Forks a compile worker as fork() does. The worker's temporary files go to the folder.
  std::function<int(const std::filesystem::path&)> fork;
  /// Runs in a worker, and must not touch the device.
  std::function<ExternalCode(const std::string& job)> compile;
};

}  // namespace hiptune
