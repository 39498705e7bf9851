// Memory on a device of the application's, which a search's worker can use without a detour through
// the host. Language bindings build on this.
#pragma once

#include "hiptune/host.hpp"
#include "hiptune/target.hpp"

namespace hiptune {
class ApplicationRuntime;
class SharedAllocation;
}  // namespace hiptune

namespace HIPTUNE_EXPORT hiptune {

/// Device memory that another process of this user can open. On the cpu backend it is host memory.
class SharedMemory {
 public:
  SharedMemory(std::shared_ptr<SharedAllocation> allocation, std::size_t size,
               std::size_t offset = 0)
      : allocation_(std::move(allocation)), size_(size), offset_(offset) {}

  void* address() const;
  std::size_t size() const { return size_; }
  /// The result serves Options::contents or a DeviceCallback, for as long as this memory lives.
  Data as_data() const;
  /// Says why a worker can only get at it through the host, which is slower. Empty if it need not.
  std::string obstacle_to_sharing() const;

 private:
  friend class ApplicationDevice;

  std::shared_ptr<SharedAllocation> allocation_;
  std::size_t size_ = 0;
  /// Only the memory that a launcher lends to a worker has one, which leaves room for a guard.
  std::size_t offset_ = 0;
};

/// Any thread may use one. Its methods throw Error where the device fails.
class ApplicationDevice {
 public:
  /// Makes a device the calling thread's current one until the scope ends, as a Launcher needs it.
  class Current {
   public:
    explicit Current(const ApplicationDevice& device);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const ApplicationDevice& device_;
    int earlier_;
  };

  /// Without a backend, it takes the first that has a device.
  explicit ApplicationDevice(std::optional<Backend> backend = {}, int index = 0);

  const Target& target() const { return target_; }
  int index() const { return index_; }
  /// True if the backend has no other device, so that this is always the current one.
  bool is_alone() const { return is_alone_; }

  SharedMemory allocate(std::size_t bytes) const;
  // The four calls below come after the stream's work, and block until they are done.
  void upload(const SharedMemory& to, const void* from_host, void* stream) const;
  void download(void* to_host, const SharedMemory& from, void* stream) const;
  void copy(const SharedMemory& to, const void* from_device, void* stream) const;
  void synchronize(void* stream) const;

 private:
  ApplicationRuntime* runtime_ = nullptr;
  Target target_;
  int index_;
  bool is_alone_ = false;
};

}  // namespace hiptune
