// Lets a worker use device memory of the coordinator's: by IPC where that works, and else through
// the host.
#pragma once

#include "backends/device.hpp"
#include "model/measurement.hpp"

namespace hiptune {

/// Returns what OpenedMemory takes. It is good while the memory lives.
std::string handle_for_worker(const std::shared_ptr<SharedAllocation>& memory);

/// Carries out a request that reads or writes such memory, and returns what it has read.
std::string serve_shared_memory(const HostRequest& request);

/// In a worker, this is the coordinator's memory itself, or a copy that pull() and push() update.
class OpenedMemory : public Allocation {
 public:
  OpenedMemory(Device& device, std::string handle, std::uint64_t bytes, CallBack call_back);

  Address address() const override { return memory_->address(); }
  void pull(std::uint64_t offset, std::uint64_t bytes) const;
  void push(std::uint64_t offset, std::uint64_t bytes) const;

 private:
  Device& device_;
  std::string handle_;
  CallBack call_back_;
  std::unique_ptr<Allocation> memory_;
  bool is_copy_ = false;
};

}  // namespace hiptune
