// Preloaded into a HIP program, this library stands between it and the runtime. It links no
// runtime.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <chrono>
#include <cstring>
#include <deque>

#include "backends/elf.hpp"
#include "record/injected/recorder.hpp"

#define HIPTUNE_NEXT(name)                                                                     \
  ([] {                                                                                        \
    static auto* const kNext = reinterpret_cast<decltype(&::name)>(::dlsym(RTLD_NEXT, #name)); \
    return kNext;                                                                              \
  }())

#pragma GCC visibility push(default)
extern "C" {
void** __hipRegisterFatBinary(const void* wrapper);
void __hipRegisterFunction(void** modules, const void* stub, char* function, const char* symbol,
                           unsigned limit, void* thread, void* block, void* block_size,
                           void* grid_size, int* size);
void __hipRegisterVar(void** modules, void* shadow, char* name, char* symbol, int is_extern,
                      size_t bytes, int is_constant, int is_global);
}
#pragma GCC visibility pop

namespace hiptune::record {
namespace {

struct HipModule {
  const char* bundle = nullptr;
  std::vector<std::tuple<std::string, void*, std::size_t>> variables;
};

struct TimedLaunch {
  LaunchShape shape;
  std::array<hipEvent_t, 2> events{};
};

struct Registry {
  std::mutex mutex;
  std::map<void**, HipModule> modules;
  std::map<const void*, std::pair<void**, std::string>> kernels;
  std::deque<TimedLaunch> timed;
  std::chrono::steady_clock::time_point written;
};

Registry& registry() {
  static auto* const kRegistry = new Registry;
  return *kRegistry;
}

/// A clang offload bundle has a magic text, a count, and each entry's offset, size and named
/// target.
std::string_view code_object_in(const char* bundle) {
  constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
  if (std::strncmp(bundle, kMagic.data(), kMagic.size()) != 0)
    throw std::runtime_error("its code is compressed; build it with --no-offload-compress");
  const char* at = bundle + kMagic.size();
  const auto next = [&] {
    std::uint64_t number = 0;
    std::memcpy(&number, std::exchange(at, at + sizeof(number)), sizeof(number));
    return number;
  };
  for (std::uint64_t entries = next(); entries > 0; --entries) {
    const std::uint64_t offset = next();
    const std::uint64_t bytes = next();
    const std::uint64_t name_bytes = next();
    at += name_bytes;
    if (bytes > 0) return {bundle + offset, bytes};
  }
  throw std::runtime_error("its program has no code for a GPU");
}

void describe_launch(const HipModule& module, void** arguments, PendingLaunch& launch) {
  constexpr std::uint32_t kMetadataNote = 32;
  const auto metadata = nlohmann::json::from_msgpack(
      ElfFile(code_object_in(module.bundle)).note(kMetadataNote).value());
  for (const nlohmann::json& kernel : metadata.at("amdhsa.kernels")) {
    if (kernel.at(".name") != launch.saved.shape.symbol) continue;
    for (const nlohmann::json& parameter : kernel.value(".args", nlohmann::json::array())) {
      if (parameter.at(".value_kind").get<std::string>().starts_with("hidden")) break;
      const auto* const bytes = static_cast<const std::uint8_t*>(*arguments++);
      launch.saved.parameters.push_back(
          {{bytes, bytes + parameter.at(".size").get<std::size_t>()}});
    }
  }
  const auto& wanted = Recorder::instance()->settings().variables;
  for (const auto& [symbol, shadow, bytes] : module.variables) {
    void* start = nullptr;
    using AddressOf = hipError_t (*)(void**, const void*);
    const auto address_of = reinterpret_cast<AddressOf>(::dlsym(RTLD_NEXT, "hipGetSymbolAddress"));
    if (!wanted.contains(symbol) || address_of(&start, shadow) != hipSuccess) continue;
    launch.ranges.push_back({reinterpret_cast<std::uint64_t>(start), bytes});
    launch.saved.regions.push_back({.variable = wanted.at(symbol), .bytes = bytes});
  }
}

/// Launches are timed by events, which are read once a few hundred later launches have been queued.
void collect_times(std::size_t left) {
  Recorder* const recorder = Recorder::instance();
  if (recorder == nullptr) return;
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  const auto now = std::chrono::steady_clock::now();
  const bool is_due = left == 0 || now - all.written > std::chrono::milliseconds(100);
  for (; all.timed.size() > (is_due ? std::min<std::size_t>(left, 1) : left);
       all.timed.pop_front()) {
    const auto& [shape, events] = all.timed.front();
    float milliseconds = 0;
    if (HIPTUNE_NEXT(hipEventSynchronize)(events[1]) == hipSuccess &&
        HIPTUNE_NEXT(hipEventElapsedTime)(&milliseconds, events[0], events[1]) == hipSuccess)
      recorder->add_total({shape, 1, milliseconds});
    for (hipEvent_t event : events) static_cast<void>(HIPTUNE_NEXT(hipEventDestroy)(event));
  }
  if (!is_due) return;
  recorder->write_totals();
  all.written = now;
}

template <class Launch>
hipError_t record_launch(const void* stub, dim3 grid, dim3 block, void** arguments,
                         size_t shared_bytes, hipStream_t stream, const Launch& launch) {
  constexpr std::size_t kTimesInFlight = 256;
  Recorder* const recorder = Recorder::instance();
  std::unique_lock lock(registry().mutex);
  const auto kernel = registry().kernels.find(stub);
  const bool is_known = kernel != registry().kernels.end();
  lock.unlock();
  hipStreamCaptureStatus capture{};
  if (recorder == nullptr || !is_known ||
      HIPTUNE_NEXT(hipStreamIsCapturing)(stream, &capture) != hipSuccess)
    return launch();
  TimedLaunch timed{{kernel->second.second,
                     {grid.x, grid.y, grid.z},
                     {block.x, block.y, block.z},
                     static_cast<std::int64_t>(shared_bytes)}};
  if (capture != hipStreamCaptureStatusNone) {
    recorder->add_total({timed.shape, 1, 0, true});
    recorder->write_totals();
    return launch();
  }
  std::optional<PendingLaunch> pending = recorder->consider(timed.shape);
  try {
    if (pending) describe_launch(registry().modules.at(kernel->second.first), arguments, *pending);
  } catch (const std::exception& error) {
    pending->saved.obstacle = error.what();
  }
  if (pending) recorder->save_before(*pending);
  const auto mark = [&](hipEvent_t& event) {
    return HIPTUNE_NEXT(hipEventCreateWithFlags)(&event, hipEventDefault) == hipSuccess &&
           HIPTUNE_NEXT(hipEventRecord)(event, stream) == hipSuccess;
  };
  const bool has_begun = mark(timed.events[0]);
  const hipError_t result = launch();
  if (has_begun && mark(timed.events[1])) {
    lock.lock();
    registry().timed.push_back(std::move(timed));
    lock.unlock();
  }
  if (pending && result != hipSuccess) pending->saved.obstacle = "the launch failed";
  if (pending) recorder->save_after(std::move(*pending));
  // Registered only now, so that it runs before the runtime shuts down.
  [[maybe_unused]] static const int kAtExit = std::atexit([] { collect_times(0); });
  collect_times(pending ? 0 : kTimesInFlight);
  return result;
}

}  // namespace

std::optional<MemoryRange> allocation_at(std::uint64_t address) {
  hipDeviceptr_t start = nullptr;
  std::size_t bytes = 0;
  if (HIPTUNE_NEXT(hipMemGetAddressRange)(&start, &bytes, std::bit_cast<void*>(address)) ==
      hipSuccess)
    return MemoryRange{reinterpret_cast<std::uint64_t>(start), bytes};
  // The program must not find this error.
  static_cast<void>(HIPTUNE_NEXT(hipGetLastError)());
  return std::nullopt;
}

bool download(void* to, MemoryRange from) {
  return HIPTUNE_NEXT(hipMemcpy)(to, std::bit_cast<void*>(from.start), from.bytes,
                                 hipMemcpyDefault) == hipSuccess;
}

bool synchronize_device() { return HIPTUNE_NEXT(hipDeviceSynchronize)() == hipSuccess; }

}  // namespace hiptune::record

using hiptune::record::registry;

void** __hipRegisterFatBinary(const void* wrapper) {
  void** const modules = HIPTUNE_NEXT(__hipRegisterFatBinary)(wrapper);
  const std::scoped_lock lock(registry().mutex);
  // The wrapper has a magic number and a version, and then the bundle's address.
  registry().modules[modules].bundle = static_cast<const char* const*>(wrapper)[1];
  return modules;
}

void __hipRegisterFunction(void** modules, const void* stub, char* function, const char* symbol,
                           unsigned limit, void* thread, void* block, void* block_size,
                           void* grid_size, int* size) {
  HIPTUNE_NEXT(__hipRegisterFunction)
  (modules, stub, function, symbol, limit, thread, block, block_size, grid_size, size);
  const std::scoped_lock lock(registry().mutex);
  registry().kernels[stub] = {modules, symbol};
}

void __hipRegisterVar(void** modules, void* shadow, char* name, char* symbol, int is_extern,
                      size_t bytes, int is_constant, int is_global) {
  HIPTUNE_NEXT(__hipRegisterVar)
  (modules, shadow, name, symbol, is_extern, bytes, is_constant, is_global);
  const std::scoped_lock lock(registry().mutex);
  registry().modules[modules].variables.emplace_back(symbol, shadow, bytes);
}

hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                           size_t shared_bytes, hipStream_t stream) {
  return hiptune::record::record_launch(stub, grid, block, arguments, shared_bytes, stream, [&] {
    return HIPTUNE_NEXT(hipLaunchKernel)(stub, grid, block, arguments, shared_bytes, stream);
  });
}
