// A test-only HIP runtime. It has a gfx90a for each name in $STAND_IN_DEVICES, or else one.
// $STAND_IN_ARCHITECTURE and $STAND_IN_UNITS change the chip, and $STAND_IN_FAULT plants faults.
// Work waits in a queue until a synchronise, as on a GPU.
// A call out of order or with a bad argument ends the process; what was never released is reported.
#include <elf.h>
#include <hip/hip_runtime_api.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>

#include "backends/cpu/cpu_device.hpp"
#include "backends/elf.hpp"
#include "backends/embedded/cpu/abi.hpp"
#include "support/text.hpp"
#include "twin.hpp"
#include "workers/protocol.hpp"

namespace {

using namespace hiptune;
using Work = std::vector<std::function<void()>>;

struct Stream {};
struct Event {
  std::optional<Clock::time_point> reached;
};
struct Memory {
  std::unique_ptr<Allocation> allocation;
  std::size_t bytes;
  bool on_host;
};
struct Image {
  Program program;
  std::unique_ptr<Module> module;
};
struct Graph {
  Work work;
};
struct Executable : Graph {};

struct Runtime {
  ~Runtime() {
    if (device)
      std::ofstream(std::getenv("STAND_IN_REPORT"), std::ios::app)
          << handles.size() << " handles left\n";
  }

  bool initialised = false;
  std::unique_ptr<Device> device;
  std::map<const void*, std::variant<Stream, Event, Memory, Image, Graph, Executable>> handles;
  std::map<const void*, const void*> module_of_function;
  std::map<const void*, std::string> name_of_function;
  std::map<const void*, std::size_t> variable_bytes;
  Work queue;
  std::optional<Work> captured;
  char* last_handle = nullptr;
} runtime;

thread_local int current_device = 0;
thread_local hipError_t last_error = hipSuccess;
/// The calls that a launcher makes from several threads hold this.
std::recursive_mutex calls;

std::vector<std::string_view> device_names() {
  const char* const names = std::getenv("STAND_IN_DEVICES");
  return split(names != nullptr ? names : "stand-in", ',');
}

std::string setting(const char* name, const char* usual) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : usual;
}

bool has_fault(std::string_view name) {
  return setting("STAND_IN_FAULT", "").find(name) != std::string::npos;
}

/// A kernel that faults leaves this file behind, where the device is not meant to recover.
std::string wreck_file() { return setting("STAND_IN_REPORT", "") + ".wreck"; }

hipError_t require(bool holds, const char* rule) {
  if (holds) return hipSuccess;
  fmt::print(stderr, "the stand-in's rule was broken: {}\n", rule);
  std::abort();
}
#define REQUIRE(condition) static_cast<void>(require(condition, #condition))

template <class Kind>
Kind& live(const void* handle) {
  const auto found = runtime.handles.find(handle);
  REQUIRE(found != runtime.handles.end() && std::holds_alternative<Kind>(found->second));
  return std::get<Kind>(found->second);
}

template <class Handle, class Kind>
hipError_t create(Handle* handle, Kind kind, void* address = nullptr) {
  REQUIRE(runtime.device != nullptr);
  *handle = static_cast<Handle>(address != nullptr ? address : ++runtime.last_handle);
  runtime.handles.emplace(*handle, std::move(kind));
  return hipSuccess;
}

hipError_t drain() {
  REQUIRE(!runtime.captured);
  for (const auto& work : std::exchange(runtime.queue, {})) work();
  return hipSuccess;
}

template <class Kind>
hipError_t destroy(const void* handle) {
  live<Kind>(handle);
  // Freeing memory waits for the device. Nothing else may go while the queue could still use it.
  REQUIRE((std::is_same_v<Kind, Memory> ? drain() == hipSuccess
                                        : std::is_same_v<Kind, Graph> || runtime.queue.empty()));
  runtime.handles.erase(handle);
  return hipSuccess;
}

hipError_t enqueue(hipStream_t stream, std::function<void()> work) {
  if (stream != nullptr) live<Stream>(stream);
  (runtime.captured ? *runtime.captured : runtime.queue).push_back(std::move(work));
  return hipSuccess;
}

bool on_device(const void* address, std::size_t bytes) {
  if (runtime.variable_bytes.contains(address)) return bytes <= runtime.variable_bytes[address];
  const auto after = runtime.handles.upper_bound(address);
  if (after == runtime.handles.begin()) return false;
  const auto& [start, kind] = *std::prev(after);
  const auto* memory = std::get_if<Memory>(&kind);
  return memory != nullptr && !memory->on_host &&
         static_cast<const char*>(address) + bytes <=
             static_cast<const char*>(start) + memory->bytes;
}

hipError_t allocate(void** address, std::size_t bytes, bool on_host) {
  const std::scoped_lock lock(calls);
  REQUIRE(runtime.device != nullptr && bytes > 0 && !runtime.captured);
  auto allocation = runtime.device->allocate(bytes);
  void* const start = allocation->address();
  return create(address, Memory{std::move(allocation), bytes, on_host}, start);
}

}  // namespace

hipError_t hipInit(unsigned flags) {
  runtime.initialised = true;
  // A launch that blocks would wait behind the gate for good.
  REQUIRE(setting("HIP_LAUNCH_BLOCKING", "0") == "0" &&
          setting("AMD_SERIALIZE_KERNEL", "0") == "0");
  if (std::filesystem::exists(wreck_file())) return hipErrorNoDevice;
  if (has_fault("no_recovery")) {
    std::signal(SIGSEGV, [](int /*signal*/) {
      std::ofstream{wreck_file()}.flush();
      std::_Exit(1);
    });
  }
  return require(flags == 0, "hipInit takes no flags");
}

hipError_t hipDriverGetVersion(int* version) {
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int* count) {
  *count = device_names()[0].empty() ? 0 : static_cast<int>(device_names().size());
  return require(runtime.initialised, "hipInit comes first");
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* device, int index) {
  device_names().at(index).copy(device->name, sizeof(device->name) - 1);
  std::strcpy(device->gcnArchName,
              setting("STAND_IN_ARCHITECTURE", "gfx90a:sramecc+:xnack-").c_str());
  device->warpSize = stand_in::kWaveSize;
  device->multiProcessorCount = std::stoi(setting("STAND_IN_UNITS", "1"));
  device->maxThreadsPerBlock = 1024;
  device->sharedMemPerBlock = 65'536;
  device->totalGlobalMem = std::size_t{2} << 30;
  device->l2CacheSize = 4 << 20;
  return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char* address, int bytes, int index) {
  std::snprintf(address, bytes, "0000:%02x:00.0", has_fault("one_address") ? 0 : index);
  return hipSuccess;
}

hipError_t hipSetDevice(int index) {
  const std::scoped_lock lock(calls);
  if (!runtime.device) runtime.device = open_cpu_device();
  current_device = index;
  return require(runtime.initialised && index < std::ssize(device_names()), "the device exists");
}

/// An application that asks need not choose, since it has the first device until it does.
hipError_t hipGetDevice(int* index) {
  const std::scoped_lock lock(calls);
  if (!runtime.device) runtime.device = open_cpu_device();
  *index = current_device;
  return hipSuccess;
}

hipError_t hipDeviceSynchronize() {
  const std::scoped_lock lock(calls);
  return drain();
}

hipError_t hipStreamIsCapturing(hipStream_t /*stream*/, hipStreamCaptureStatus* status) {
  const std::scoped_lock lock(calls);
  *status = runtime.captured ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  thread_local hipStreamCaptureMode present = hipStreamCaptureModeGlobal;
  std::swap(present, *mode);
  return hipSuccess;
}

/// As under a kernel that lacks AMD's own ioctl, either a handle cannot be made or it cannot be
/// opened.
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* /*handle*/, void* /*address*/) {
  return std::getenv("STAND_IN_MAKES_HANDLES") != nullptr ? hipSuccess
                                                          : last_error = hipErrorInvalidValue;
}
hipError_t hipIpcOpenMemHandle(void** /*address*/, hipIpcMemHandle_t /*handle*/,
                               unsigned /*flags*/) {
  return hipErrorInvalidValue;
}
/// As from HIP 7 on, an error stays until it is read.
hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  *free = *total = std::size_t{2} << 30;
  return hipSuccess;
}

hipError_t hipMalloc(void** address, size_t bytes) { return allocate(address, bytes, false); }
hipError_t hipFree(void* address) {
  const std::scoped_lock lock(calls);
  REQUIRE(!live<Memory>(address).on_host);
  return destroy<Memory>(address);
}
hipError_t hipHostMalloc(void** address, size_t bytes, unsigned flags) {
  REQUIRE(flags == (hipHostMallocMapped | hipHostMallocCoherent));
  return allocate(address, bytes, true);
}
hipError_t hipHostFree(void* address) {
  REQUIRE(live<Memory>(address).on_host);
  return destroy<Memory>(address);
}
hipError_t hipHostGetDevicePointer(void** device, void* host, unsigned flags) {
  *device = host;
  return require(live<Memory>(host).on_host && flags == 0, "only host memory is mapped");
}

hipError_t hipMemsetAsync(void* to, int byte, size_t bytes, hipStream_t stream) {
  REQUIRE(on_device(to, bytes));
  return enqueue(stream, [=] { std::memset(to, byte, bytes); });
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  const std::scoped_lock lock(calls);
  REQUIRE(on_device(from, bytes) == (kind != hipMemcpyHostToDevice));
  REQUIRE(on_device(to, bytes) == (kind != hipMemcpyDeviceToHost));
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind /*kind*/) {
  REQUIRE(drain() == hipSuccess && (on_device(from, bytes) || on_device(to, bytes)));
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* bytes, hipDeviceptr_t address) {
  if (runtime.variable_bytes.contains(address) || !on_device(address, 1))
    return last_error = hipErrorNotFound;
  const Memory& memory = std::get<Memory>(std::prev(runtime.handles.upper_bound(address))->second);
  *start = memory.allocation->address();
  *bytes = memory.bytes;
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  return create(stream, Stream{});
}
hipError_t hipStreamDestroy(hipStream_t stream) { return destroy<Stream>(stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) {
  const std::scoped_lock lock(calls);
  if (stream != nullptr) live<Stream>(stream);
  return drain();
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  REQUIRE((flags & hipEventDisableTiming) == 0);
  return create(event, Event{});
}
hipError_t hipEventSynchronize(hipEvent_t event) {
  live<Event>(event);
  return drain();
}
hipError_t hipEventDestroy(hipEvent_t event) { return destroy<Event>(event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  live<Event>(event).reached.reset();
  return enqueue(stream, [=] { live<Event>(event).reached = Clock::now(); });
}
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  const auto from = live<Event>(start).reached;
  const auto to = live<Event>(stop).reached;
  REQUIRE(from && to && *from <= *to);
  *milliseconds = std::chrono::duration<float, std::milli>(*to - *from).count();
  if (has_fault("slow_clock")) *milliseconds /= 10;
  return hipSuccess;
}

hipModule_t hiptune::stand_in::load_twin(Program twin) {
  hipModule_t module = nullptr;
  auto loaded = runtime.device->load(twin.code);
  REQUIRE(create(&module, Image{std::move(twin), std::move(loaded)}) == hipSuccess);
  return module;
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  const std::scoped_lock lock(calls);
  const auto* const start = static_cast<const char*>(image);
  REQUIRE(std::strncmp(start, ELFMAG, SELFMAG) == 0);
  const char* bytes = start;
  while (std::strncmp(bytes, stand_in::kTwinMark.data(), stand_in::kTwinMark.size()) != 0) ++bytes;
  REQUIRE(ElfFile({start, bytes}).machine() == EM_AMDGPU);
  bytes += stand_in::kTwinMark.size();
  const std::size_t length = std::stoul(std::string(bytes, stand_in::kLengthDigits));
  *module = stand_in::load_twin(
      std::get<CompileResult>(decode({bytes + stand_in::kLengthDigits, length}).body)
          .program.value());
  return hipSuccess;
}
hipError_t hipModuleUnload(hipModule_t module) { return destroy<Image>(module); }
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  const std::scoped_lock lock(calls);
  Image& code = live<Image>(module);
  // An old hiprtc gives no symbol for `kernel<>`, so such a twin still has that name.
  const auto twin = std::ranges::find_if(code.program.kernels, [&](const CompiledKernel& own) {
    const std::size_t length = own.name.find('<');
    return own.name == name || std::string_view(name).starts_with(
                                   fmt::format("_Z{}{}", length, own.name.substr(0, length)));
  });
  REQUIRE(twin != code.program.kernels.end());
  void* const entry = std::get<void*>(code.module->function(twin->symbol, 0));
  runtime.module_of_function[entry] = module;
  runtime.name_of_function[entry] = name;
  *function = static_cast<hipFunction_t>(entry);
  return hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* start, size_t* bytes, hipModule_t module,
                              const char* name) {
  Image& code = live<Image>(module);
  const Region variable = code.module->variable(code.program.variables.at(name));
  *start = variable.start;
  *bytes = runtime.variable_bytes[variable.start] = variable.bytes;
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void** arguments, void** extra) {
  const std::scoped_lock lock(calls);
  live<Image>(runtime.module_of_function[function]);
  const unsigned threads = block_x * block_y * block_z;
  REQUIRE(grid_x * grid_y * grid_z > 0 && threads > 0 && threads <= 1024 && extra == nullptr);
  void* const entry = function;
  Call call{entry, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, {}};
  for (const unsigned* size = static_cast<hiptune_cpu::Entry*>(entry)->parameter_bytes; *size != 0;
       ++size) {
    call.arguments.emplace_back(static_cast<const char*>(*arguments++), *size);
  }
  const std::string& name = runtime.name_of_function[entry];
  if (has_fault("skip_" + name + ';')) return hipSuccess;
  if (name == "gate" && has_fault("deaf_gate"))
    return enqueue(stream, [] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
  return enqueue(stream, [call] { runtime.device->launch(call); });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
  live<Stream>(stream);
  return require(!std::exchange(runtime.captured, Work{}), "captures do not nest");
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  live<Stream>(stream);
  return create(graph, Graph{std::exchange(runtime.captured, std::nullopt).value()});
}
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* /*nodes*/, size_t* count) {
  *count = has_fault("empty_graphs") ? 0 : live<Graph>(graph).work.size();
  return hipSuccess;
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph,
                                        unsigned long long /*flags*/) {
  return create(executable, Executable{live<Graph>(graph)});
}
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return enqueue(stream, [work = live<Executable>(executable).work] {
    for (const auto& node : work) node();
  });
}
hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy<Graph>(graph); }
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return destroy<Executable>(executable);
}

// Under the name libamd_smi.so, it is also an AMD SMI whose second device draws 200 W.
extern "C" {

int amdsmi_init(std::uint64_t flags) { return flags == 2 ? 0 : 1; }

int amdsmi_get_processor_handle_from_bdf(std::uint64_t address, void** device) {
  *device = &runtime;
  return address == 1 << 8 ? 0 : 1;
}

int amdsmi_get_energy_count(void* device, std::uint64_t* count, float* microjoules_per_count,
                            std::uint64_t* timestamp) {
  *timestamp = std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
  *microjoules_per_count = 20;
  *count = *timestamp / 100;
  return device == &runtime ? 0 : 1;
}
}
