// The interface behind which each backend allocates, launches and times.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/built_in_names.hpp"
#include "model/workload.hpp"

namespace hiptune {

/// A call on the device failed. If the next synchronize() fails too, the process has lost it.
class DeviceError : public Error {
 public:
  using Error::Error;
};

class OutOfDeviceMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The sanitizer has stopped a kernel. The device is as good as before.
class KernelFault : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The host never dereferences one of these.
using Address = std::byte*;

class Allocation {
 public:
  virtual ~Allocation() = default;
  virtual Address address() const = 0;
};

/// Memory that another process can open, by Device::open_shared().
class SharedAllocation : public Allocation {
 public:
  /// Throws DeviceError where the runtime cannot share memory.
  virtual std::string handle() const = 0;
  // read() and write() serve a process that cannot open the memory. Both block.
  virtual void read(void* to, std::size_t offset, std::size_t bytes) const {
    std::memcpy(to, address() + offset, bytes);
  }
  virtual void write(std::size_t offset, std::string_view bytes) const {
    std::memcpy(address() + offset, bytes.data(), bytes.size());
  }
};

/// A word that the host writes and a running kernel reads.
class HostFlag : public Allocation {
 public:
  virtual void set(int value) = 0;
};

/// Owns a texture object.
class Texture {
 public:
  virtual ~Texture() = default;
  /// Returns the bytes of a kernel's argument.
  virtual std::string handle() const = 0;
};

/// A library's routine. It is given the bytes of each argument, and queues its own kernels.
using Routine = std::function<void(const std::vector<std::string>&)>;
/// A function is a kernel's handle or a routine.
using Function = std::variant<void*, Routine>;

/// A variable or a buffer on the device.
struct Region {
  std::string name;
  Address start = nullptr;
  std::size_t bytes = 0;
  std::size_t element_bytes = 1;
};

class Module {
 public:
  virtual ~Module() = default;
  /// The function lives as long as the module.
  virtual Function function(const std::string& symbol, std::int64_t dynamic_shared_bytes) = 0;
  virtual Region variable(const std::string& symbol) {
    throw DeviceError(fmt::format("there is no variable {}", symbol));
  }
};

/// A launch with its function and addresses filled in.
struct Call {
  Function function;
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  std::int64_t shared_bytes = 0;
  /// Holds the bytes of each argument.
  std::vector<std::string> arguments;
  /// The sanitizer lets the kernel use these.
  std::vector<Region> buffers;
  bool cooperative = false;
  std::optional<Extent> cluster;
  bool timed = true;

  auto argument_pointers() const {
    boost::container::small_vector<void*, 32> pointers;
    // Launch interfaces lack the const, but only read.
    for (const std::string& bytes : arguments) pointers.push_back(const_cast<char*>(bytes.data()));
    return pointers;
  }
};

template <class T>
std::string bytes_of_object(const T& object) {
  return {reinterpret_cast<const char*>(&object), sizeof(T)};
}

enum class Mark { start, stop };

/// One device with one queue. Work is done in order, and perhaps only by synchronize().
class Device {
 public:
  virtual ~Device() = default;

  virtual std::unique_ptr<Allocation> allocate(std::size_t bytes) = 0;
  /// Returns null where launches do not queue, so that there is nothing to hold back.
  virtual std::uint64_t free_bytes() { return UINT64_MAX; }
  virtual std::unique_ptr<HostFlag> allocate_flag() = 0;
  virtual std::unique_ptr<Module> load(const std::string& code) = 0;
  /// Opens the vendor's BLAS for one type. Throws DeviceError where there is none.
  virtual std::unique_ptr<Module> load_blas(ElementType type) = 0;

  /// Returns the bytes of a kernel's argument. Throws DeviceError on a device without TMA.
  virtual std::string encode(const TensorMap& /*map*/, Address /*data*/, ElementType /*type*/) {
    throw DeviceError("a tensor map needs an NVIDIA GPU from sm_90 on");
  }

  /// The texture clamps at its edges, does not interpolate, and is indexed by texels.
  virtual std::unique_ptr<Texture> make_texture(const TextureSpec& /*texture*/, Address /*data*/,
                                                ElementType /*type*/) {
    throw DeviceError("this backend has no textures");
  }

  virtual std::unique_ptr<SharedAllocation> allocate_shared(std::size_t /*bytes*/) {
    throw DeviceError("this backend cannot share memory");
  }
  /// The work on that memory must be over before the result is destroyed.
  virtual std::unique_ptr<Allocation> open_shared(std::string_view /*handle*/) {
    throw DeviceError("this backend cannot share memory");
  }

  /// Reads a counter of all the energy that the device has drawn, which moves in steps.
  virtual double joules() { throw DeviceError("this backend has no energy counter"); }

  virtual void set(Address to, unsigned char byte, std::size_t bytes) = 0;
  virtual void copy(Address to, Address from, std::size_t bytes) = 0;
  // upload() and download() wait for the queue.
  virtual void upload(Address to, std::string_view bytes) = 0;
  virtual void download(void* to, Address from, std::size_t bytes) = 0;

  virtual void launch(const Call& call) = 0;
  /// Records what `enqueue` launches as a graph, and returns a function that replays it.
  virtual std::function<void()> capture(const std::function<void()>& enqueue) = 0;
  virtual void synchronize() = 0;

  virtual void mark(Mark which) = 0;
  /// Returns the time between the marks, once the queue is done.
  virtual double elapsed_ms() = 0;
};

// Each measuring worker links one backend's definitions.
std::vector<Target> list_devices();
std::unique_ptr<Device> open_device(int index);

}  // namespace hiptune
