// The part of the injected library that both vendors share. It runs in the user's program.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <span>

#include "record/launch_log.hpp"

namespace hiptune::record {

struct MemoryRange {
  std::uint64_t start = 0;
  std::uint64_t bytes = 0;
};

// Each vendor's library defines these.
std::optional<MemoryRange> allocation_at(std::uint64_t address);
bool download(void* to, MemoryRange from);
bool synchronize_device();

/// A launch that is about to be made.
struct PendingLaunch {
  SavedLaunch saved;
  /// One for each region.
  std::vector<MemoryRange> ranges;
  /// Keeps the launches of other threads out until this one is saved.
  std::unique_lock<std::mutex> lock;
};

class Recorder {
 public:
  /// Returns null unless this process is being recorded. A forked child is not.
  static Recorder* instance();

  const RecorderSettings& settings() const { return settings_; }
  /// Counts a launch, and returns something only if it is to be saved.
  std::optional<PendingLaunch> consider(const LaunchShape& shape);
  /// Saves what the launch can reach. Its parameters, and any variables, must have been added.
  void save_before(PendingLaunch& launch);
  void save_after(PendingLaunch launch);
  /// While any stream is captured, waiting for the device would spoil the graph.
  void count_captures(int change);
  void add_total(const LaunchTotal& total);
  void write_totals();

 private:
  struct Way {
    std::int64_t launches = 0;
    std::uint64_t bytes = 0;
  };
  struct Instance {
    std::string function;
    int saved = 0;
    std::int64_t most_threads = 0;
    std::uint64_t bytes = 0;
  };

  explicit Recorder(const char* folder);
  bool is_heaviest(const LaunchShape& shape) const;
  void require_room(std::uint64_t bytes) const;
  std::string store(std::string_view bytes) const;
  void save_regions(PendingLaunch& launch, bool is_before) const;

  std::filesystem::path folder_;
  int process_;
  RecorderSettings settings_;
  std::mutex mutex_;
  int captures_ = 0;
  std::map<std::string, Instance> instances_;
  std::map<std::string, std::int64_t> ordinals_;
  std::map<LaunchWay, Way> ways_;
  std::mutex totals_mutex_;
  std::map<std::pair<LaunchWay, bool>, LaunchTotal> totals_;
};

}  // namespace hiptune::record
