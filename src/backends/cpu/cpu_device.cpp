#include "backends/cpu/cpu_device.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <cstring>

#include "backends/cpu/block_runner.hpp"
#include "support/clock.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace hiptune {
namespace {

/// Memory with forbidden pages on both sides, so that a far stray write faults.
class FencedMemory : public Allocation {
 public:
  explicit FencedMemory(std::size_t bytes)
      : mapped_bytes_(bytes + 2 * kFenceBytes),
        mapping_(::mmap(nullptr, mapped_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED) throw OutOfDeviceMemory("mmap: {}", std::strerror(errno));
    if (::mprotect(FencedMemory::address(), bytes, PROT_READ | PROT_WRITE) != 0) {
      ::munmap(mapping_, mapped_bytes_);
      throw OutOfDeviceMemory("mprotect: out of memory");
    }
  }
  FencedMemory(const FencedMemory&) = delete;
  FencedMemory& operator=(const FencedMemory&) = delete;
  ~FencedMemory() override { ::munmap(mapping_, mapped_bytes_); }

  Address address() const override { return static_cast<Address>(mapping_) + kFenceBytes; }

 private:
  static constexpr std::size_t kFenceBytes = 64 * kMiB;

  std::size_t mapped_bytes_;
  void* mapping_;
};

class SharedObject : public Module {
 public:
  explicit SharedObject(const std::string& code) : file_(::memfd_create("kernel", MFD_CLOEXEC)) {
    write_all(file_.get(), code, "the kernel's code");
    // The loader knows a library by its path, so the descriptor stays open to keep that unique.
    library_.reset(::dlopen(fmt::format("/proc/self/fd/{}", file_.get()).c_str(), RTLD_NOW));
    if (!library_) throw DeviceError("dlopen: {}", ::dlerror());
  }

  Function function(const std::string& symbol, std::int64_t /*dynamic_shared_bytes*/) override {
    void* entry = ::dlsym(library_.get(), symbol.c_str());
    if (entry == nullptr) throw DeviceError("dlsym: {}", ::dlerror());
    return entry;
  }

 private:
  Descriptor file_;
  std::unique_ptr<void, int (*)(void*)> library_{nullptr, ::dlclose};
};

void require_matching_arguments(const hiptune_cpu::Entry& entry, const Call& call) {
  std::size_t count = 0;
  while (entry.parameter_bytes[count] != 0) ++count;
  if (count != call.arguments.size()) {
    throw DeviceError("the kernel takes {} arguments, not {}", count, call.arguments.size());
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (entry.parameter_bytes[i] == call.arguments[i].size()) continue;
    throw DeviceError("the kernel's argument {} has {} bytes, not {}", i + 1,
                      entry.parameter_bytes[i], call.arguments[i].size());
  }
}

class CpuDevice : public Device {
 public:
  explicit CpuDevice(int wave_size) : runner_(wave_size) {}

  std::unique_ptr<Allocation> allocate(std::size_t bytes) override {
    return std::make_unique<FencedMemory>(bytes);
  }
  std::unique_ptr<HostFlag> allocate_flag() override { return nullptr; }
  std::unique_ptr<Module> load(const std::string& code) override {
    return std::make_unique<SharedObject>(code);
  }

  std::unique_ptr<Module> load_blas(Type /*type*/) override {
    throw DeviceError("the cpu backend has no vendor's library");
  }

  void set(Address to, unsigned char byte, std::size_t bytes) override {
    std::memset(to, byte, bytes);
  }
  void copy(Address to, Address from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void download(void* to, Address from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const Call& call) override {
    const auto& entry = *static_cast<const hiptune_cpu::Entry*>(std::get<void*>(call.function));
    require_matching_arguments(entry, call);
    runner_.run(entry, call);
  }
  std::function<void()> capture(const std::function<void()>& enqueue) override { return enqueue; }
  void synchronize() override {}

  void mark(Mark which) override { (which == Mark::start ? start_ : stop_) = Clock::now(); }
  double elapsed_ms() override {
    return std::chrono::duration<double, std::milli>(stop_ - start_).count();
  }

 private:
  BlockRunner runner_;
  Clock::time_point start_;
  Clock::time_point stop_;
};

}  // namespace

Target cpu_target() {
  utsname system{};
  ::uname(&system);
  Target target;
  target.name = "host CPU";
  target.architecture = system.machine;
  target.max_shared_bytes = hiptune_cpu::kMaxSharedBytes;
  target.memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  return target;
}

std::unique_ptr<Device> open_cpu_device(int wave_size) {
  return std::make_unique<CpuDevice>(wave_size);
}

}  // namespace hiptune
