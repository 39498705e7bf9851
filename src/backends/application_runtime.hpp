// What a launcher needs of a backend, in a process whose devices and streams are not its own.
#pragma once

#include "backends/device.hpp"

namespace hiptune {

/// Each backend's lies in a module of its own, so that hiptune's library links no GPU library.
class ApplicationRuntime {
 public:
  virtual ~ApplicationRuntime() = default;

  /// Throws Error where the backend has no device.
  virtual std::vector<Target> devices() = 0;
  /// Returns a number that tells the calling thread's device and context from all others.
  virtual std::intptr_t current_context() = 0;
  /// Returns its place in devices().
  virtual int current_device() = 0;
  /// Makes a device the calling thread's current one, and returns the one that was.
  virtual int switch_to(int device) = 0;
  /// The result queues its work on this stream of the current device, and does not own it.
  virtual std::unique_ptr<Device> attach(void* stream) = 0;
  virtual bool is_capturing(void* stream) = 0;
  /// Runs work that allocates or loads, which a capture in progress would otherwise forbid.
  virtual void beside_capture(const std::function<void()>& work) { work(); }
  /// Waits for all work in a context. It cannot fail, since the runtime may be shutting down.
  virtual void drain(std::intptr_t context) noexcept = 0;
};

}  // namespace hiptune

extern "C" [[gnu::visibility("default")]] hiptune::ApplicationRuntime*
hiptune_application_runtime();
