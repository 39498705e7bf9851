#include "backends/cpu/cpu_device.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <cstring>
#include <mutex>

#include "backends/cpu/block_runner.hpp"
#include "support/clock.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace hiptune {
namespace {

/// Owns memory with guard pages on both sides, so that even a distant out-of-bounds write faults.
class GuardPagedMemory : public Allocation {
 public:
  explicit GuardPagedMemory(std::size_t bytes)
      : mapped_bytes_(bytes + 2 * kGuardPageBytes),
        mapping_(::mmap(nullptr, mapped_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED)
      throw OutOfDeviceMemory(fmt::format("mmap: {}", std::strerror(errno)));
    if (::mprotect(GuardPagedMemory::address(), bytes, PROT_READ | PROT_WRITE) != 0) {
      ::munmap(mapping_, mapped_bytes_);
      throw OutOfDeviceMemory("mprotect: out of memory");
    }
  }
  GuardPagedMemory(const GuardPagedMemory&) = delete;
  GuardPagedMemory& operator=(const GuardPagedMemory&) = delete;
  ~GuardPagedMemory() override { ::munmap(mapping_, mapped_bytes_); }

  Address address() const override { return static_cast<Address>(mapping_) + kGuardPageBytes; }

 private:
  std::size_t mapped_bytes_;
  void* mapping_;
};

/// Memory in a file that has no name. Another process opens it by the owner's descriptor.
class FileMemory : public SharedAllocation {
 public:
  explicit FileMemory(Descriptor file)
      : file_(std::move(file)),
        bytes_(::lseek(file_.get(), 0, SEEK_END)),
        mapping_(::mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)) {
    if (mapping_ == MAP_FAILED) throw DeviceError(fmt::format("mmap: {}", std::strerror(errno)));
  }
  FileMemory(const FileMemory&) = delete;
  FileMemory& operator=(const FileMemory&) = delete;
  ~FileMemory() override { ::munmap(mapping_, bytes_); }

  Address address() const override { return static_cast<Address>(mapping_); }
  std::string handle() const override {
    return fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get());
  }

 private:
  Descriptor file_;
  std::size_t bytes_;
  void* mapping_;
};

class SharedObject : public Module {
 public:
  explicit SharedObject(const std::string& code) : file_(::memfd_create("kernel", MFD_CLOEXEC)) {
    if (!file_) throw DeviceError(fmt::format("memfd_create: {}", std::strerror(errno)));
    write_all(file_.get(), code, "the kernel's code");
    // The loader identifies a library by its path. The descriptor stays open so that no other
    // module gets the same path.
    const std::string path = fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get());
    library_.reset(::dlopen(path.c_str(), RTLD_NOW));
    if (!library_) throw DeviceError(fmt::format("dlopen: {}", ::dlerror()));
    if (void* const start = ::dlsym(library_.get(), "hiptune_shared_start")) {
      sanitizer_.emplace(code, path, static_cast<Address>(start));
    }
  }

  Function function(const std::string& symbol, std::int64_t /*dynamic_shared_bytes*/) override {
    void* const entry = find(symbol);
    if (sanitizer_) static_cast<hiptune_cpu::Entry*>(entry)->runtime->sanitizer = &*sanitizer_;
    return entry;
  }

  Region variable(const std::string& symbol) override {
    const auto* found = static_cast<hiptune_cpu::Variable*>(find(symbol));
    return {.name = symbol,
            .start = static_cast<Address>(const_cast<void*>(found->start)),
            .bytes = found->bytes};
  }

 private:
  void* find(const std::string& symbol) const {
    void* const found = ::dlsym(library_.get(), symbol.c_str());
    if (found == nullptr) throw DeviceError(fmt::format("dlsym: {}", ::dlerror()));
    return found;
  }

  std::optional<Sanitizer> sanitizer_;
  Descriptor file_;
  std::unique_ptr<void, int (*)(void*)> library_{nullptr, ::dlclose};
};

/// A kernel's thread indices and shared memory are global, so an application's threads take turns.
/// A fork waits for its turn too, or the child would find this locked for ever.
std::mutex& one_at_a_time() {
  static std::mutex mutex;
  [[maybe_unused]] static const int kRegistered =
      ::pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

class CpuDevice : public Device {
 public:
  std::unique_ptr<Allocation> allocate(std::size_t bytes) override {
    return std::make_unique<GuardPagedMemory>(bytes);
  }
  std::unique_ptr<SharedAllocation> allocate_shared(std::size_t bytes) override {
    Descriptor file(::memfd_create("buffer", MFD_CLOEXEC));
    if (!file || ::ftruncate(file.get(), static_cast<off_t>(std::max<std::size_t>(bytes, 1))) != 0)
      throw OutOfDeviceMemory(fmt::format("shared memory: {}", std::strerror(errno)));
    return std::make_unique<FileMemory>(std::move(file));
  }
  std::unique_ptr<Allocation> open_shared(std::string_view handle) override {
    Descriptor file(::open(std::string(handle).c_str(), O_RDWR | O_CLOEXEC));
    if (!file) throw DeviceError(fmt::format("{}: {}", handle, std::strerror(errno)));
    return std::make_unique<FileMemory>(std::move(file));
  }
  std::unique_ptr<HostFlag> allocate_flag() override { return nullptr; }
  std::unique_ptr<Module> load(const std::string& code) override {
    return std::make_unique<SharedObject>(code);
  }

  std::unique_ptr<Module> load_blas(ElementType /*type*/) override {
    throw DeviceError("the cpu backend has no vendor's library");
  }

  void set(Address to, unsigned char byte, std::size_t bytes) override {
    std::memset(to, byte, bytes);
  }
  void copy(Address to, Address from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void upload(Address to, std::string_view bytes) override {
    std::memcpy(to, bytes.data(), bytes.size());
  }
  void download(void* to, Address from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const Call& call) override {
    if (const auto* routine = std::get_if<Routine>(&call.function))
      return (*routine)(call.arguments);
    const auto& entry = *static_cast<const hiptune_cpu::Entry*>(std::get<void*>(call.function));
    const std::scoped_lock lock(one_at_a_time());
    runner_.run(entry, call);
  }
  std::function<void()> capture(const std::function<void()>& enqueue) override { return enqueue; }
  void synchronize() override {}

  void mark(Mark which) override {
    if (which == Mark::start) {
      start_ = Clock::now();
    } else {
      stop_ = Clock::now();
    }
  }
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
  if (::uname(&system) != 0) throw DeviceError(fmt::format("uname: {}", std::strerror(errno)));
  Target target;
  target.name = "host CPU";
  target.architecture = system.machine;
  target.max_shared_bytes = hiptune_cpu::kMaxSharedBytes;
  target.memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  return target;
}

std::unique_ptr<Device> open_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace hiptune
