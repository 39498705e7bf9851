#include "measure/shared_memory.hpp"

#include <map>
#include <mutex>

namespace hiptune {
namespace {

/// A handle is the memory's address in the coordinator, and then any handle of the runtime's.
constexpr std::size_t kTokenBytes = sizeof(void*);
constexpr std::uint64_t kPieceBytes = 32 * kMiB;

struct Offered {
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<SharedAllocation>> by_token;
};

Offered& offered() {
  static Offered& all = *new Offered;
  return all;
}

}  // namespace

std::string handle_for_worker(const std::shared_ptr<SharedAllocation>& memory) {
  std::string token = bytes_of_object(static_cast<const void*>(memory.get()));
  {
    const std::scoped_lock lock(offered().mutex);
    std::erase_if(offered().by_token, [](const auto& one) { return one.second.expired(); });
    offered().by_token[token] = memory;
  }
  try {
    return token + memory->handle();
  } catch (const DeviceError&) {
    return token;
  }
}

std::string serve_shared_memory(const HostRequest& request) {
  const std::scoped_lock lock(offered().mutex);
  const auto found = offered().by_token.find(request.name.substr(0, kTokenBytes));
  const auto memory = found != offered().by_token.end() ? found->second.lock() : nullptr;
  if (!memory) throw Error("a worker asks for shared memory that has been freed");
  std::string content(request.kind == HostRequest::Kind::read ? request.bytes : 0, '\0');
  if (request.kind == HostRequest::Kind::read) {
    memory->read(content.data(), request.offset, content.size());
  } else {
    memory->write(request.offset, request.content);
  }
  return content;
}

OpenedMemory::OpenedMemory(Device& device, std::string handle, std::uint64_t bytes,
                           CallBack call_back)
    : device_(device),
      handle_(std::move(handle)),
      call_back_(std::move(call_back)),
      is_copy_(handle_.size() == kTokenBytes) {
  try {
    if (!is_copy_) memory_ = device.open_shared(std::string_view(handle_).substr(kTokenBytes));
  } catch (const DeviceError&) {
    is_copy_ = true;
  }
  if (is_copy_) memory_ = device.allocate(std::max<std::uint64_t>(bytes, 1));
}

void OpenedMemory::pull(std::uint64_t offset, std::uint64_t bytes) const {
  for (std::uint64_t at = offset; is_copy_ && at < offset + bytes; at += kPieceBytes) {
    device_.upload(address() + at, call_back_({HostRequest::Kind::read, handle_, at,
                                               std::min(kPieceBytes, offset + bytes - at)}));
  }
}

void OpenedMemory::push(std::uint64_t offset, std::uint64_t bytes) const {
  for (std::uint64_t at = offset; is_copy_ && at < offset + bytes; at += kPieceBytes) {
    HostRequest request{HostRequest::Kind::write, handle_, at};
    request.content.resize(std::min(kPieceBytes, offset + bytes - at));
    device_.download(request.content.data(), address() + at, request.content.size());
    call_back_(request);
  }
}

}  // namespace hiptune
