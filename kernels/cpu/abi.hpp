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

struct Runtime {
  Index thread, block, block_size, grid_size;
  int lane;
  void (*barrier)();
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
};

}  // namespace hiptune_cpu
