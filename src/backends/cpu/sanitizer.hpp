// The cpu backend's sanitizer, which finds out-of-bounds accesses and races on shared memory.
#pragma once

#include <optional>

#include "backends/device.hpp"
#include "backends/embedded/cpu/abi.hpp"
#include "support/files.hpp"

namespace hiptune {

/// The cpu backend keeps this many inaccessible bytes on each side of a buffer.
inline constexpr std::size_t kGuardPageBytes = 64 * kMiB;

/// Says which thread accessed memory, when it did so, and from where in the code.
struct AccessOrigin {
  int thread = 0;
  int wave = 0;
  /// This counter advances at each barrier and with each new block.
  std::uint64_t block_phase = 0;
  /// This counter advances at each wave operation.
  std::uint64_t wave_phase = 0;
  /// The address of the code that made the access.
  const void* site = nullptr;

  /// Returns true if no barrier or wave operation orders this access before the later one.
  bool races_with(const AccessOrigin& later) const {
    return block_phase == later.block_phase && thread != later.thread &&
           (wave != later.wave || wave_phase == later.wave_phase);
  }
};

/// Checks the memory accesses of one sanitized module.
class Sanitizer {
 public:
  /// Returns the total size of the static shared variables in sanitized code.
  static std::size_t shared_bytes(std::string_view code);

  /// `file` is the path of a file that holds `code`. The module's shared variables start at
  /// `shared_start`.
  Sanitizer(std::string_view code, std::string file, Address shared_start);

  void begin_launch(const Call& call);
  /// Returns a description of the fault, or nothing if the access is valid.
  std::optional<std::string> check_access(const void* at, std::size_t bytes,
                                          hiptune_cpu::Access kind, const AccessOrigin& origin);
  /// Returns the file and line of a code address, as in "stencil.hip:12".
  std::string source_line(const void* site) const;

 private:
  /// Holds, for each kind of access, the earliest one that a later access could still race with.
  using History = std::array<AccessOrigin, 3>;

  struct SharedVariable {
    Region region;
    bool dynamic = false;
    /// Each byte has its own history.
    std::vector<History> histories;
  };

  std::optional<std::string> check_race(SharedVariable& variable, std::size_t byte,
                                        hiptune_cpu::Access kind, const AccessOrigin& origin) const;

  std::string file_;
  std::vector<Region> buffers_;
  std::vector<SharedVariable> shared_;
};

}  // namespace hiptune
