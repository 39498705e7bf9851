#include "problem/host_data.hpp"

#include <cmath>
#include <random>

#include "problem/npy.hpp"
#include "problem/vocabulary.hpp"
#include "support/large_memory.hpp"

namespace hiptune {
namespace {

constexpr std::uint64_t kMaxHostBytes = 4096 * kMiB;
constexpr std::uint64_t kMaxComputedElements = std::uint64_t{1} << 27;

void require_size(std::size_t bytes, ElementType type, std::uint64_t count,
                  const std::string& where) {
  if (bytes == count * bytes_of(type)) return;
  throw InputError(fmt::format("{}: it holds {} bytes of data, but {} elements of {} take {}",
                               where, bytes, count, name_of(type), count * bytes_of(type)));
}

std::string random_bytes(const BufferSpec& spec, std::uint64_t seed) {
  const ElementType type = component_of(spec.type);
  const std::size_t size = bytes_of(type);
  if (spec.count * bytes_of(spec.type) > kMaxHostBytes) {
    throw InputError(fmt::format("{}: a buffer of a reference on the host holds at most {} MiB",
                                 spec.name, kMaxHostBytes / kMiB));
  }
  // What no fill covers is poison, as on the device.
  auto bytes = filled_with<std::string>(spec.count * bytes_of(spec.type), '\xff');
  std::mt19937_64 random(seed);
  for (const Fill& fill : spec.fills) {
    for (std::uint64_t i = 0; i < spec.count; i += fill.step) {
      for (std::size_t part = 0; part < bytes_of(spec.type); part += size) {
        const double value =
            std::lerp(fill.low, fill.high, static_cast<double>(random() >> 11) * 0x1p-53);
        encode_scalar(type, is_integer(type) ? std::trunc(value) : value)
            .copy(&bytes[i * bytes_of(spec.type) + part], size);
      }
    }
  }
  return bytes;
}

Data data_from_file(const Path& path, const BufferSpec& buffer, const std::string& where) {
  try {
    // No header and no other element type could explain such a size, so the file is not read.
    constexpr std::uint64_t kWidestElement = 16;
    std::error_code unreadable;
    const std::uintmax_t size = std::filesystem::file_size(path, unreadable);
    if (!unreadable && size > kWidestElement * buffer.count + kMiB)
      require_size(size, buffer.type, buffer.count, path);
    std::string bytes = read_bytes(path, kMaxHostBytes);
    if (is_npy(bytes) || lower_case(path.extension().string()) == ".npy")
      bytes.erase(0, npy_header_bytes(bytes, buffer.type, path));
    require_size(bytes.size(), buffer.type, buffer.count, path);
    return Data(std::move(bytes));
  } catch (const InputError& error) {
    fail_at(where, error.what());
  }
}

Data data_from_expression(const Expression& element, const BufferSpec& buffer, Scope scope) {
  if (buffer.count > kMaxComputedElements)
    element.fail(fmt::format("an expression fills at most {} elements", kMaxComputedElements));
  Value& index = scope[kIndexName];
  // Evaluate once by name, which refuses an unknown one.
  element.evaluate(scope);
  std::vector<const Value*> values;
  for (const std::string& name : element.names()) values.push_back(&scope.at(name));
  std::string bytes;
  bytes.reserve(buffer.count * bytes_of(buffer.type));
  for (std::uint64_t i = 0; i < buffer.count; ++i) {
    index = i;
    const Value value = element.evaluate(values);
    try {
      bytes += encode_scalar(buffer.type, value);
    } catch (const InputError& error) {
      element.fail(fmt::format("{} with {}={}", error.what(), kIndexName, i));
    }
  }
  return Data(std::move(bytes));
}

}  // namespace

Data data_of(const Content& content, const BufferSpec& buffer, const Scope& scope,
             const std::string& where) {
  if (const auto* file = std::get_if<DataFile>(&content))
    return data_from_file(file->path, buffer, where);
  if (const auto* element = std::get_if<Expression>(&content))
    return data_from_expression(*element, buffer, scope);
  const Data& given = std::get<Data>(content);
  require_size(given.size_on_device().value_or(given.bytes().size()), buffer.type,
               buffer.byte_range().size() / bytes_of(buffer.type), where);
  return given;
}

void compute_expected(const HostReference& reference, Scope values, TestCase& test) {
  std::map<std::string, HostCall::Buffer> buffers;
  for (BufferSpec& spec : test.buffers) {
    if (spec.content_is_on_device)
      throw InputError(spec.name + ": a reference on the host cannot read content on the device");
    std::string bytes =
        spec.content ? std::string(spec.content.bytes()) : random_bytes(spec, buffers.size());
    if (!spec.fills.empty() && !spec.content) spec.content = Data(bytes);
    spec.fills.clear();
    spec.takes_any_data = false;
    buffers[spec.name] = {bytes_of(spec.type), std::move(bytes)};
  }
  reference(HostCall(std::move(values), buffers));
  for (BufferSpec& spec : test.buffers) {
    if (!spec.has_answer()) continue;
    HostCall::Buffer& result = buffers[spec.name];
    spec.expected = Data(std::move(result.bytes));
    if (!result.scales.empty()) spec.scales = Data(result.scales);
  }
}

}  // namespace hiptune
