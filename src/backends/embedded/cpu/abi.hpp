// What a kernel compiled for the cpu backend and the worker that runs it share.
#pragma once

namespace hiptune_cpu {

constexpr int kMaxWaveSize = 64;
constexpr int kMaxSharedBytes = 65536;

struct Index {
  unsigned x, y, z;
};

/// What the lanes that met at one wave operation brought to it.
struct Exchange {
  unsigned long long lanes;
  unsigned long long values[kMaxWaveSize];
};

enum class Access { read, write, atomic };

struct Runtime {
  Index thread, block, block_size, grid_size;
  int lane;
  void (*barrier)();
  /// Only sanitized code calls this. `site` is the address of the code that does the access.
  void (*access)(const void* at, unsigned long bytes, Access kind, const void* site);
  /// The worker's own, for the module.
  void* sanitizer;
  /// Waits for the wave's other lanes. `site` tells operations in different branches apart.
  const Exchange& (*exchange)(unsigned long long value, int site);
  long long (*nanoseconds)();
};

/// A module exports one of these for each kernel.
struct Entry {
  Runtime* runtime;
  void (*run)(void** arguments);
  /// The size of each parameter, then a zero.
  const unsigned* parameter_bytes;
  int wave_size;
};

/// And one of these for each variable that the host fills.
struct Variable {
  const volatile void* start;
  unsigned long bytes;
};

/// In sanitized code, shared variables lie this far apart.
constexpr int kSharedSpacing = 2 * kMaxSharedBytes;

}  // namespace hiptune_cpu
