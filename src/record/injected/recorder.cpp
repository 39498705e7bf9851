#include "record/injected/recorder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/descriptor.hpp"

namespace hiptune::record {
namespace {

namespace fs = std::filesystem;

void write_private(const fs::path& path, std::string_view bytes, int mode) {
  const Descriptor file(
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, S_IRUSR | S_IWUSR));
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      throw std::runtime_error("its data could not be written: " +
                               std::string(std::strerror(errno)));
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void replace_private(const fs::path& path, std::string_view bytes) {
  const fs::path temporary = path.string() + ".part" + std::to_string(::getpid());
  write_private(temporary, bytes, O_TRUNC);
  fs::rename(temporary, path);
}

std::optional<SavedPointer> locate(std::uint64_t address, PendingLaunch& launch) {
  constexpr std::size_t kMostRegions = 1024;
  for (std::size_t i = 0; i < launch.ranges.size(); ++i) {
    const std::uint64_t offset = address - launch.ranges[i].start;
    if (offset < launch.ranges[i].bytes) return SavedPointer{0, i, offset};
  }
  std::optional<MemoryRange> range = allocation_at(address);
  // The address may be the end of an array.
  if (!range) range = allocation_at(address - 1);
  if (!range) return std::nullopt;
  const std::size_t index =
      std::ranges::find(launch.ranges, range->start, &MemoryRange::start) - launch.ranges.begin();
  if (index == kMostRegions) throw std::runtime_error("it can reach more than 1,024 allocations");
  if (index == launch.ranges.size()) {
    launch.ranges.push_back(*range);
    launch.saved.regions.push_back({.bytes = range->bytes});
  }
  return SavedPointer{0, index, address - range->start};
}

/// Finds the addresses in the bytes, adds the regions that they lead to, and makes them zero.
std::vector<SavedPointer> take_pointers(std::span<std::uint8_t> bytes, PendingLaunch& launch) {
  // Pairs of small integers look like addresses too, and asking about each would take minutes.
  int misses_left = 4096;
  std::vector<SavedPointer> pointers;
  for (std::size_t at = 0; at + sizeof(void*) <= bytes.size() && misses_left > 0;
       at += sizeof(void*)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof(word));
    if (word >> 32 == 0 || word >> 48 != 0) continue;
    const std::optional<SavedPointer> pointer = locate(word, launch);
    misses_left += pointer ? 16 : -1;
    misses_left = std::min(misses_left, 1 << 20);
    if (!pointer) continue;
    pointers.push_back({at, (*pointer)[1], (*pointer)[2]});
    std::memset(&bytes[at], 0, sizeof(word));
  }
  return pointers;
}

}  // namespace

Recorder* Recorder::instance() {
  // It is never destroyed, since the program may launch from any destructor.
  static Recorder* const kRecorder = []() -> Recorder* {
    try {
      const char* const folder = std::getenv(kFolderVariable);
      return folder != nullptr ? new Recorder(folder) : nullptr;
    } catch (const std::exception&) {
      return nullptr;
    }
  }();
  return kRecorder != nullptr && kRecorder->process_ == ::getpid() ? kRecorder : nullptr;
}

Recorder::Recorder(const char* folder)
    : folder_(folder),
      process_(::getpid()),
      settings_(nlohmann::json::parse(std::ifstream(folder_ / "log/settings"))) {}

void Recorder::count_captures(int change) {
  const std::scoped_lock lock(mutex_);
  captures_ += change;
}

/// The first launch of each way is saved. Where that is cheap, a few later ones are too, since they
/// may have other scalars or data.
std::optional<PendingLaunch> Recorder::consider(const LaunchShape& shape) {
  constexpr std::uint64_t kCheapBytes = 64 << 20;
  constexpr std::uint64_t kBytesPerInstance = 2048UL << 20;
  constexpr int kMostSaved = 16;
  std::unique_lock lock(mutex_);
  Instance& instance = instances_[shape.symbol];
  if (instance.function.empty()) instance.function = KernelName(shape.symbol).function;
  const std::int64_t ordinal = ++ordinals_[instance.function];
  if (captures_ > 0 ||
      (!settings_.heaviest.empty() && !settings_.heaviest.contains(instance.function)))
    return std::nullopt;
  Way& way = ways_[shape.way()];
  ++way.launches;
  const bool is_sample = way.bytes <= kCheapBytes && instance.saved < kMostSaved / 4 &&
                         (way.launches == 2 || way.launches == 10 || way.launches == 100);
  const bool is_new =
      way.launches == 1 && (shape.threads() > instance.most_threads || is_heaviest(shape) ||
                            (instance.saved < kMostSaved && instance.bytes < kBytesPerInstance));
  if (settings_.follows_plan ? !settings_.plan.contains({instance.function, ordinal})
                             : !is_sample && !is_new)
    return std::nullopt;
  ++instance.saved;
  instance.most_threads = std::max(instance.most_threads, shape.threads());
  return PendingLaunch{.saved = {.shape = shape, .ordinal = ordinal}, .lock = std::move(lock)};
}

bool Recorder::is_heaviest(const LaunchShape& shape) const {
  return std::ranges::any_of(settings_.heaviest,
                             [&](const auto& entry) { return entry.second.way() == shape.way(); });
}

void Recorder::require_room(std::uint64_t bytes) const {
  for (const fs::directory_entry& file : fs::directory_iterator(folder_ / "data")) {
    std::error_code renamed;
    if (const std::uintmax_t size = file.file_size(renamed); !renamed) bytes += size;
  }
  if (bytes > settings_.limit_bytes)
    throw std::runtime_error("its memory would take the recording past the limit of " +
                             std::to_string(settings_.limit_bytes >> 20) +
                             " MiB; see --data-limit");
}

std::string Recorder::store(std::string_view bytes) const {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::array<char, 40> name{};
  std::snprintf(name.data(), name.size(), "%016lx%016lx.bin", hash.high64, hash.low64);
  if (const fs::path file = folder_ / "data" / name.data(); !fs::exists(file)) {
    require_room(bytes.size());
    replace_private(file, bytes);
  }
  return name.data();
}

void Recorder::save_regions(PendingLaunch& launch, bool is_before) const {
  if (!synchronize_device()) throw std::runtime_error("the device reported an error");
  for (std::size_t i = 0; i < launch.ranges.size(); ++i) {
    const MemoryRange range = launch.ranges[i];
    if (range.bytes > settings_.limit_bytes) require_room(range.bytes);
    const auto bytes = std::make_unique_for_overwrite<std::uint8_t[]>(range.bytes);
    if (!download(bytes.get(), range)) throw std::runtime_error("its memory could not be read");
    const std::vector<SavedPointer> pointers = take_pointers({bytes.get(), range.bytes}, launch);
    const std::string pointer_file = pointers.empty()
                                         ? ""
                                         : store({reinterpret_cast<const char*>(pointers.data()),
                                                  pointers.size() * sizeof(SavedPointer)});
    SavedRegion& region = launch.saved.regions[i];
    if (!is_before && pointer_file != region.pointers)
      throw std::runtime_error("it writes addresses to memory");
    region.pointers = pointer_file;
    (is_before ? region.before : region.after) =
        store({reinterpret_cast<const char*>(bytes.get()), range.bytes});
  }
}

void Recorder::save_before(PendingLaunch& launch) {
  try {
    for (SavedParameter& parameter : launch.saved.parameters)
      parameter.pointers = take_pointers(parameter.bytes, launch);
    std::uint64_t bytes = 0;
    for (const MemoryRange& range : launch.ranges) bytes += range.bytes;
    if (!settings_.heaviest.empty() && !is_heaviest(launch.saved.shape) &&
        bytes > kMostBytesOfOtherCalls)
      launch.saved.obstacle = "its other launches reach too much memory";
    if (launch.saved.obstacle.empty()) save_regions(launch, true);
  } catch (const std::exception& error) {
    launch.saved.obstacle = error.what();
  }
  for (const MemoryRange& range : launch.ranges) {
    ways_[launch.saved.shape.way()].bytes += range.bytes;
    instances_[launch.saved.shape.symbol].bytes += range.bytes;
  }
}

void Recorder::save_after(PendingLaunch launch) {
  try {
    if (launch.saved.obstacle.empty()) save_regions(launch, false);
  } catch (const std::exception& error) {
    launch.saved.obstacle = error.what();
  }
  try {
    write_private(folder_ / "log" / (std::to_string(process_) + ".launches"),
                  nlohmann::json(launch.saved).dump() + '\n', O_APPEND);
  } catch (const std::exception&) {
    // The program must go on, and the launch then counts as not saved.
  }
}

void Recorder::add_total(const LaunchTotal& total) {
  const std::scoped_lock lock(totals_mutex_);
  const auto [entry, is_new] = totals_.try_emplace({total.shape.way(), total.is_in_graph}, total);
  if (is_new) return;
  entry->second.count += total.count;
  entry->second.milliseconds += total.milliseconds;
}

void Recorder::write_totals() {
  const std::scoped_lock lock(totals_mutex_);
  try {
    nlohmann::json all = nlohmann::json::array();
    for (const auto& [way, total] : totals_) all.push_back(total);
    replace_private(folder_ / "log" / (std::to_string(process_) + ".totals"), all.dump());
  } catch (const std::exception&) {
    // The program must go on, and the earlier totals stand.
  }
}

}  // namespace hiptune::record
