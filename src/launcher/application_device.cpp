#include "hiptune/application_device.hpp"

#include "launcher/runtime_modules.hpp"
#include "measure/shared_memory.hpp"

namespace hiptune {

void* SharedMemory::address() const { return allocation_->address() + offset_; }

Data SharedMemory::as_data() const {
  return Data::on_device(handle_for_worker(allocation_), size_);
}

std::string SharedMemory::obstacle_to_sharing() const {
  try {
    allocation_->handle();
  } catch (const DeviceError& error) {
    return error.what();
  }
  return {};
}

ApplicationDevice::Current::Current(const ApplicationDevice& device)
    : device_(device), earlier_(device.runtime_->switch_to(device.index_)) {}

ApplicationDevice::Current::~Current() {
  try {
    if (earlier_ != device_.index_) device_.runtime_->switch_to(earlier_);
  } catch (const Error&) {
    // The application's own next call on that device fails for the same reason.
  }
}

ApplicationDevice::ApplicationDevice(std::optional<Backend> backend, int index) : index_(index) {
  const LoadedRuntime loaded = load_runtime(backend);
  if (index < 0 || index >= std::ssize(loaded.devices)) {
    throw InputError(fmt::format("there is no device {}; the {} backend has {}", index,
                                 name_of(loaded.devices[0].backend), loaded.devices.size()));
  }
  runtime_ = loaded.runtime;
  is_alone_ = loaded.devices.size() == 1;
  target_ = loaded.devices[index];
}

SharedMemory ApplicationDevice::allocate(std::size_t bytes) const {
  const Current current(*this);
  return {runtime_->attach(nullptr)->allocate_shared(bytes), bytes};
}

void ApplicationDevice::upload(const SharedMemory& to, const void* from_host, void* stream) const {
  const Current current(*this);
  runtime_->attach(stream)->upload(static_cast<Address>(to.address()),
                                   {static_cast<const char*>(from_host), to.size()});
}

void ApplicationDevice::download(void* to_host, const SharedMemory& from, void* stream) const {
  const Current current(*this);
  runtime_->attach(stream)->download(to_host, static_cast<Address>(from.address()), from.size());
}

void ApplicationDevice::copy(const SharedMemory& to, const void* from_device, void* stream) const {
  const Current current(*this);
  const std::unique_ptr<Device> device = runtime_->attach(stream);
  device->copy(static_cast<Address>(to.address()),
               static_cast<Address>(const_cast<void*>(from_device)), to.size());
  device->synchronize();
}

void ApplicationDevice::synchronize(void* stream) const {
  const Current current(*this);
  runtime_->attach(stream)->synchronize();
}

}  // namespace hiptune
