#include "backends/hip/hip_device.hpp"

#include <atomic>

#include "backends/hip/blas.hpp"
#include "backends/hip/energy_counter.hpp"
#include "backends/hip/unique.hpp"
#include "model/architectures.hpp"

namespace hiptune {
namespace {

using Event = Unique<hipEvent_t, hipEventDestroy>;
using Graph = Unique<hipGraph_t, hipGraphDestroy>;

class HipAllocation : public SharedAllocation {
 public:
  explicit HipAllocation(std::size_t bytes) {
    void* memory = nullptr;
    HIP_CHECK(hipMalloc(&memory, bytes));
    memory_.reset(memory);
  }

  Address address() const override { return static_cast<Address>(memory_.get()); }

  std::string handle() const override {
    hipIpcMemHandle_t handle{};
    HIP_CHECK(hipIpcGetMemHandle(&handle, memory_.get()));
    return bytes_of_object(handle);
  }

  void read(void* to, std::size_t offset, std::size_t bytes) const override {
    device_on_stream(nullptr)->download(to, address() + offset, bytes);
  }
  void write(std::size_t offset, std::string_view bytes) const override {
    device_on_stream(nullptr)->upload(address() + offset, bytes);
  }

 private:
  Unique<void*, hipFree> memory_;
};

class OpenedAllocation : public Allocation {
 public:
  explicit OpenedAllocation(std::string_view bytes) {
    hipIpcMemHandle_t handle{};
    bytes.copy(handle.reserved, sizeof(handle));
    void* memory = nullptr;
    HIP_CHECK(hipIpcOpenMemHandle(&memory, handle, hipIpcMemLazyEnablePeerAccess));
    memory_.reset(memory);
  }

  Address address() const override { return static_cast<Address>(memory_.get()); }

 private:
  Unique<void*, hipIpcCloseMemHandle> memory_;
};

std::string pci_address_of(int index) {
  std::array<char, 32> address{};
  HIP_CHECK(hipDeviceGetPCIBusId(address.data(), address.size(), index));
  return address.data();
}

class HipFlag : public HostFlag {
 public:
  HipFlag() {
    void* host = nullptr;
    HIP_CHECK(hipHostMalloc(&host, sizeof(int), hipHostMallocMapped | hipHostMallocCoherent));
    host_.reset(host);
    HIP_CHECK(hipHostGetDevicePointer(&device_, host, 0));
  }

  Address address() const override { return static_cast<Address>(device_); }
  void set(int value) override { std::atomic_ref(*static_cast<int*>(host_.get())).store(value); }

 private:
  Unique<void*, hipHostFree> host_;
  void* device_ = nullptr;
};

class HipTexture : public Texture {
 public:
  HipTexture(const TextureSpec& spec, Address data, ElementType type) {
    check(vendor::create_texture(&texture_, spec, data, type),
          "the texture, whose size and rows must suit the device");
  }
  HipTexture(const HipTexture&) = delete;
  HipTexture& operator=(const HipTexture&) = delete;
  ~HipTexture() override { Releaser<hipDestroyTextureObject>()(texture_); }

  std::string handle() const override { return bytes_of_object(texture_); }

 private:
  hipTextureObject_t texture_{};
};

class HipModule : public Module {
 public:
  /// The stream, unless it is null, is waited for before the module goes.
  HipModule(std::string code, hipStream_t stream) : code_(std::move(code)), user_(stream) {
    hipModule_t module = nullptr;
    HIP_CHECK(hipModuleLoadData(&module, code_.data()));
    module_.reset(module);
  }

  Function function(const std::string& symbol, std::int64_t dynamic_shared_bytes) override {
    hipFunction_t function = nullptr;
    HIP_CHECK(hipModuleGetFunction(&function, module_.get(), symbol.c_str()));
    HIP_CHECK(vendor::allow_shared_bytes(function, static_cast<int>(dynamic_shared_bytes)));
    return static_cast<void*>(function);
  }

  Region variable(const std::string& symbol) override {
    void* start = nullptr;
    std::size_t bytes = 0;
    HIP_CHECK(hipModuleGetGlobal(&start, &bytes, module_.get(), symbol.c_str()));
    return {.name = symbol, .start = static_cast<Address>(start), .bytes = bytes};
  }

 private:
  // The code is kept because a runtime that loads lazily may read it later.
  std::string code_;
  Unique<hipModule_t, hipModuleUnload> module_;
  /// HIP does not promise that unloading waits for the module's kernels.
  Unique<hipStream_t, hipStreamSynchronize> user_;
};

class HipDevice : public Device {
 public:
  explicit HipDevice(hipStream_t stream) : stream_(stream) {}

  explicit HipDevice(int index) : index_(index) {
    const hipError_t result = hipSetDevice(index);
    if (result != hipSuccess && vendor::is_exclusive(index)) {
      throw DeviceError(
          "the GPU is in exclusive-process mode, and another process has it, so no worker can "
          "start. Tune before that process starts, or in the default compute mode");
    }
    check(result, "hipSetDevice");
    HIP_CHECK(hipStreamCreateWithFlags(&stream_, hipStreamNonBlocking));
    own_stream_.reset(stream_);
    for (Event& owner : events_) {
      hipEvent_t event = nullptr;
      HIP_CHECK(hipEventCreateWithFlags(&event, vendor::kEventFlags));
      owner.reset(event);
    }
  }

  std::unique_ptr<Allocation> allocate(std::size_t bytes) override {
    return std::make_unique<HipAllocation>(bytes);
  }

  std::uint64_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    HIP_CHECK(hipMemGetInfo(&free, &total));
    return free;
  }

  /// Smaller allocations share a page, which would open the application's own data to a worker.
  std::unique_ptr<SharedAllocation> allocate_shared(std::size_t bytes) override {
    constexpr std::size_t kPage = 2 * kMiB;
    return std::make_unique<HipAllocation>((std::max<std::size_t>(bytes, 1) + kPage - 1) / kPage *
                                           kPage);
  }

  std::unique_ptr<Allocation> open_shared(std::string_view handle) override {
    return std::make_unique<OpenedAllocation>(handle);
  }

  double joules() override {
    if (!energy_counter_) energy_counter_ = open_energy_counter(pci_address_of(index_));
    return energy_counter_();
  }

  std::unique_ptr<HostFlag> allocate_flag() override { return std::make_unique<HipFlag>(); }

  std::unique_ptr<Module> load(const std::string& code) override {
    return std::make_unique<HipModule>(code, own_stream_.get());
  }

  std::unique_ptr<Module> load_blas(ElementType type) override {
    return open_blas(type, *this, stream_);
  }

#ifdef HIPTUNE_NVIDIA
  std::string encode(const TensorMap& map, Address data, ElementType type) override {
    CUtensorMap encoded;
    check(vendor::encode_tensor_map(&encoded, map, data, bytes_of(type)),
          "the tensor map, whose strides and box's lines must be multiples of 16 bytes");
    return bytes_of_object(encoded);
  }
#endif

  std::unique_ptr<Texture> make_texture(const TextureSpec& texture, Address data,
                                        ElementType type) override {
    return std::make_unique<HipTexture>(texture, data, type);
  }

  void set(Address to, unsigned char byte, std::size_t bytes) override {
    HIP_CHECK(hipMemsetAsync(to, byte, bytes, stream_));
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    HIP_CHECK(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream_));
  }

  void upload(Address to, std::string_view bytes) override {
    HIP_CHECK(hipMemcpyAsync(to, bytes.data(), bytes.size(), hipMemcpyHostToDevice, stream_));
    synchronize();
  }

  void download(void* to, Address from, std::size_t bytes) override {
    HIP_CHECK(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream_));
    synchronize();
  }

  void launch(const Call& call) override {
    if (const auto* routine = std::get_if<Routine>(&call.function)) {
      (*routine)(call.arguments);
      return;
    }
    auto* const kernel = static_cast<hipFunction_t>(std::get<void*>(call.function));
    auto arguments = call.argument_pointers();
    if (call.cooperative || call.cluster) {
      return check(vendor::launch_together(kernel, call, stream_, arguments.data()),
                   call.cooperative ? "the cooperative launch" : "the launch in clusters");
    }
    HIP_CHECK(hipModuleLaunchKernel(kernel, call.grid[0], call.grid[1], call.grid[2], call.block[0],
                                    call.block[1], call.block[2], call.shared_bytes, stream_,
                                    arguments.data(), nullptr));
  }

  std::function<void()> capture(const std::function<void()>& enqueue) override {
    HIP_CHECK(hipStreamBeginCapture(stream_, hipStreamCaptureModeGlobal));
    try {
      enqueue();
    } catch (const DeviceError&) {
      end_capture();
      throw;
    }
    const Graph graph = end_capture();
    std::size_t nodes = 0;
    HIP_CHECK(hipGraphGetNodes(graph.get(), nullptr, &nodes));
    // An empty graph would be timed as a very fast kernel.
    if (nodes == 0) throw Error("this runtime does not capture launches; choose another timer");
    hipGraphExec_t instance = nullptr;
    HIP_CHECK(hipGraphInstantiateWithFlags(&instance, graph.get(), 0));
    const std::shared_ptr owner = Unique<hipGraphExec_t, hipGraphExecDestroy>(instance);
    return [this, owner] { HIP_CHECK(hipGraphLaunch(owner.get(), stream_)); };
  }

  void synchronize() override { HIP_CHECK(hipStreamSynchronize(stream_)); }

  void mark(Mark which) override { HIP_CHECK(hipEventRecord(event(which), stream_)); }

  double elapsed_ms() override {
    float milliseconds = 0;
    HIP_CHECK(hipEventElapsedTime(&milliseconds, event(Mark::start), event(Mark::stop)));
    return milliseconds;
  }

 private:
  hipEvent_t event(Mark which) const { return events_[static_cast<std::size_t>(which)].get(); }

  Graph end_capture() {
    hipGraph_t graph = nullptr;
    HIP_CHECK(hipStreamEndCapture(stream_, &graph));
    return Graph(graph);
  }

  int index_ = 0;
  std::function<double()> energy_counter_;
  hipStream_t stream_ = nullptr;
  Unique<hipStream_t, hipStreamDestroy> own_stream_;
  std::array<Event, 2> events_;
};

}  // namespace

std::vector<Target> list_devices() {
  HIP_CHECK(hipInit(0));
  int count = 0;
  HIP_CHECK(hipGetDeviceCount(&count));
  int driver = 0;
  HIP_CHECK(hipDriverGetVersion(&driver));
  std::vector<Target> targets;
  for (int index = 0; index < count; ++index) {
    hipDeviceProp_t device{};
    HIP_CHECK(hipGetDeviceProperties(&device, index));
    targets.push_back({.backend = vendor::kBackend,
                       .name = device.name,
                       .architecture = device.gcnArchName,
                       .wave_size = device.warpSize,
                       .compute_units = device.multiProcessorCount,
                       .max_threads_per_block = device.maxThreadsPerBlock,
                       .max_shared_bytes = static_cast<std::int64_t>(device.sharedMemPerBlock),
                       .memory_bytes = static_cast<std::int64_t>(device.totalGlobalMem),
                       .last_level_cache_bytes = std::max<std::int64_t>(
                           device.l2CacheSize, infinity_cache_bytes(device.gcnArchName)),
                       .clock_mhz = device.clockRate / 1000,
                       .driver = fmt::format("{} {}", vendor::kRuntimeName, driver),
                       .address = pci_address_of(index),
                       .uuid = vendor::uuid_of(index)});
  }
  return targets;
}

std::unique_ptr<Device> device_on_stream(hipStream_t stream) {
  return std::make_unique<HipDevice>(stream);
}

std::unique_ptr<Device> open_device(int index) { return std::make_unique<HipDevice>(index); }

}  // namespace hiptune
