#pragma once

#include <optional>

#include "backends/device.hpp"
#include "cpu/abi.hpp"
#include "support/files.hpp"

namespace hiptune {

/// How far from a buffer the cpu backend keeps all else.
inline constexpr std::size_t kFenceBytes = 64 * kMiB;

/// A thread at one moment.
struct Actor {
  int thread = 0;
  int wave = 0;
  /// These grow with each barrier or block, and with each operation of a wave.
  std::uint64_t block_phase = 0;
  std::uint64_t wave_phase = 0;
  /// The address of its code.
  const void* site = nullptr;

  /// Whether nothing makes this one come before the later one.
  bool races_with(const Actor& later) const {
    return block_phase == later.block_phase && thread != later.thread &&
           (wave != later.wave || wave_phase == later.wave_phase);
  }
};

/// Judges the accesses of one sanitized module.
class Sanitizer {
 public:
  /// The bytes of the static shared variables in sanitized code.
  static std::size_t shared_bytes(std::string_view code);

  /// `file` holds `code`, and the module's shared variables follow `shared_start`.
  Sanitizer(std::string_view code, std::string file, Address shared_start);

  void begin(const Call& call);
  /// What is wrong with an access, if anything is.
  std::optional<std::string> judge(const void* at, std::size_t bytes, hiptune_cpu::Access kind,
                                   const Actor& actor);
  /// As in "stencil.hip:12".
  std::string line_of(const void* site) const;

 private:
  /// For each kind of access, the earliest that a later one could still race with.
  using History = std::array<Actor, 3>;

  struct SharedVariable {
    Region region;
    bool dynamic = false;
    /// One for each byte.
    std::vector<History> histories;
  };

  std::optional<std::string> race(SharedVariable& variable, std::size_t byte,
                                  hiptune_cpu::Access kind, const Actor& actor) const;

  std::string file_;
  std::vector<Region> buffers_;
  std::vector<SharedVariable> shared_;
};

}  // namespace hiptune
