#pragma once

#include <optional>
#include <string>

#include "problem/problem.hpp"
#include "problem/target.hpp"
#include "results/timing_method.hpp"
#include "search/strategy.hpp"
#include "support/files.hpp"

namespace hiptune {

class Cluster;

struct DeviceChoice {
  /// Without one, the best that has a device.
  std::optional<Backend> backend;
  /// Of each rank's devices. Without a choice, the first, or in a job all. An empty list is all
  /// too.
  std::optional<std::vector<int>> indices;
  /// For the cpu backend.
  std::optional<int> wave_size;
  /// Without one, this machine alone.
  Cluster* cluster = nullptr;
};

struct CompileOptions {
  /// For each rank. By default one for each of its cores.
  std::optional<std::size_t> threads;
  std::optional<double> timeout_s;
  /// Without one, nothing is cached.
  std::optional<Path> cache_folder;
  std::uint64_t cache_bytes = 512 * kMiB;
};

struct RunOptions {
  Choices choices;
  DeviceChoice device;
  SearchOptions search;
  /// Results files of the same problem, with the nearest size last.
  std::vector<Path> earlier_sizes;
  CompileOptions compile;
  TimingMethod method;
  std::optional<double> launch_timeout_s;
  std::optional<Path> output;
  /// For the results file.
  std::string variant;
  /// Whether to disregard an unfinished run's journal.
  bool fresh = false;
  /// Whether the vendor's library joins the final round.
  bool compare = false;
  /// Whether configurations run under the sanitizer, and are not timed.
  bool sanitize = false;
};

}  // namespace hiptune
