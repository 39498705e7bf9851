#include "hiptune/host.hpp"

#include "support/hash.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

template <class Map>
auto& entry_of(Map& map, const std::string& name, std::string_view kind) {
  const auto found = map.find(name);
  if (found != map.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(map.size());
  for (const auto& entry : map) known.push_back(entry.first);
  throw InputError(fmt::format("the reference: {}", unknown_name(kind, name, known)));
}

}  // namespace

Data::Data(std::string bytes)
    : hash_(content_hash(bytes)), bytes_(std::make_shared<const std::string>(std::move(bytes))) {}

Data Data::on_device(std::string handle, std::size_t size) {
  Data data(std::move(handle));
  data.size_on_device_ = size;
  return data;
}

Data Data::known_as(std::string hash) {
  Data data;
  data.hash_ = std::move(hash);
  return data;
}

const Value& HostCall::value(const std::string& name) const {
  return entry_of(values_, name, "value");
}

std::span<double> HostCall::scales(const std::string& name) const {
  Buffer& buffer = entry_of(buffers_, name, "buffer");
  buffer.scales.resize(buffer.bytes.size() / buffer.element_bytes);
  return buffer.scales;
}

std::string& HostCall::bytes_of(const std::string& name, std::size_t element_bytes) const {
  Buffer& buffer = entry_of(buffers_, name, "buffer");
  if (buffer.element_bytes != element_bytes) {
    throw InputError(fmt::format("the reference: the elements of {} have {} bytes, not {}", name,
                                 buffer.element_bytes, element_bytes));
  }
  return buffer.bytes;
}

}  // namespace hiptune
