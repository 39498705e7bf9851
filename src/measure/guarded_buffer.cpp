#include "measure/guarded_buffer.hpp"

#include <cmath>
#include <tuple>

namespace hiptune {
namespace {

constexpr std::uint64_t kGuardBytes = 65'536;
constexpr std::uint64_t kAlignment = 16;
/// NaN in every floating-point format.
constexpr unsigned char kPoison = 0xff;

std::uint64_t data_bytes(const BufferSpec& spec) { return spec.count * bytes_of(spec.type); }

std::uint64_t aligned_bytes(const BufferSpec& spec) {
  return (data_bytes(spec) + kAlignment - 1) / kAlignment * kAlignment;
}

std::uint64_t whole_bytes(const BufferSpec& spec) { return aligned_bytes(spec) + 2 * kGuardBytes; }

}  // namespace

std::uint64_t GuardedBuffer::footprint(const BufferSpec& spec) {
  return 2 * whole_bytes(spec) + (is_result(spec.role) ? aligned_bytes(spec) : 0) +
         (spec.content && !spec.fills.empty() ? data_bytes(spec) : 0) + spec.scales.bytes().size();
}

GuardedBuffer::GuardedBuffer(UtilityKernels& utilities, BufferSpec spec, std::uint64_t seed)
    : utilities_(&utilities),
      spec_(std::move(spec)),
      live_(utilities.device().allocate(whole_bytes(spec_))),
      initial_(utilities.device().allocate(whole_bytes(spec_))) {
  fill_guards(seed);
  fill_start(spec_.fills, seed);
  if (spec_.content_is_on_device) {
    const auto shared = utilities.device().open_shared(spec_.content.bytes());
    utilities.device().copy(start(), shared->address(), data_bytes(spec_));
    utilities.device().synchronize();
  } else if (spec_.content) {
    utilities.device().upload(start(), spec_.content.bytes());
  }
  if (spec_.content && !spec_.fills.empty()) {
    content_ = utilities.device().allocate(data_bytes(spec_));
    utilities.device().copy(content_->address(), start(), data_bytes(spec_));
  }
  if (spec_.fills.empty() && !spec_.content)
    utilities.device().set(start(), kPoison, data_bytes(spec_));
  if (spec_.scales) {
    scales_ = utilities.device().allocate(spec_.scales.bytes().size());
    utilities.device().upload(scales_->address(), spec_.scales.bytes());
  }
  reset();
}

Address GuardedBuffer::data() const { return live_->address() + kGuardBytes; }

Address GuardedBuffer::start() const { return initial_->address() + kGuardBytes; }

void GuardedBuffer::fill_start(const std::vector<Fill>& fills, std::uint64_t seed) {
  for (const Fill& fill : fills)
    utilities_->fill({start(), spec_.type, spec_.count}, 3 * seed + 2, fill);
}

bool GuardedBuffer::restore_content() {
  if (content_) utilities_->device().copy(start(), content_->address(), data_bytes(spec_));
  return content_ != nullptr;
}

/// Guards hold ordinary numbers that differ from buffer to buffer. One fixed pattern would hide a
/// stray `y[n] = x[n]`, and NaN a stray `y[n] += 1`.
void GuardedBuffer::fill_guards(std::uint64_t seed) {
  const auto guard = [&](Address from, Address to, std::uint64_t guard_seed) {
    utilities_->fill({from, spec_.type, (to - from) / bytes_of(spec_.type)}, guard_seed, {16, 127});
  };
  guard(initial_->address(), start(), 3 * seed);
  guard(start() + data_bytes(spec_), initial_->address() + whole_bytes(spec_), 3 * seed + 1);
}

Region GuardedBuffer::region() const {
  return {spec_.name, data(), data_bytes(spec_), bytes_of(spec_.type)};
}

void GuardedBuffer::copy_start_to(const Region& variable) const {
  if (variable.bytes < data_bytes(spec_)) {
    throw DeviceError(fmt::format("{} has {} bytes, but its variable only {}", spec_.name,
                                  data_bytes(spec_), variable.bytes));
  }
  utilities_->device().copy(variable.start, start(), data_bytes(spec_));
}

void GuardedBuffer::reset() {
  utilities_->device().copy(live_->address(), initial_->address(), whole_bytes(spec_));
}

void GuardedBuffer::sort() {
  const std::size_t size = bytes_of(spec_.type);
  std::string bytes(data_bytes(spec_), '\0');
  utilities_->device().download(bytes.data(), data(), bytes.size());
  // The bytes decide between values that are equal as doubles, so that the order is always the
  // same.
  std::vector<std::tuple<bool, double, std::string_view>> keys;
  keys.reserve(spec_.count);
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    const std::string_view element = std::string_view(bytes).substr(at, size);
    const double value = component_value(spec_.type, element);
    keys.emplace_back(std::isnan(value), std::isnan(value) ? 0 : value, element);
  }
  std::ranges::sort(keys);
  std::string sorted;
  sorted.reserve(bytes.size());
  for (const auto& [is_nan, value, element] : keys) sorted += element;
  utilities_->device().upload(data(), sorted);
}

void GuardedBuffer::poison_against_content() {
  utilities_->invert_bytes(start(), data(), data_bytes(spec_));
}

void GuardedBuffer::find_stray_write(Address findings) const {
  const std::uint64_t writable = spec_.role == Role::input ? 0 : data_bytes(spec_);
  utilities_->find_change(live_->address(), initial_->address(), whole_bytes(spec_), kGuardBytes,
                          kGuardBytes + writable, findings);
}

std::string GuardedBuffer::component(Address at) const {
  std::string bytes(bytes_of(component_of(spec_.type)), '\0');
  utilities_->device().download(bytes.data(), at, bytes.size());
  return bytes;
}

std::string GuardedBuffer::explain_stray_write(std::uint64_t byte) const {
  const std::uint64_t size = bytes_of(spec_.type);
  const std::uint64_t at = byte - byte % bytes_of(component_of(spec_.type));
  const auto index = static_cast<std::int64_t>(byte / size - kGuardBytes / size);
  const std::string change =
      fmt::format("{}[{}] changed from {} to {}", spec_.name, index,
                  format_component(spec_.type, component(initial_->address() + at)),
                  format_component(spec_.type, component(live_->address() + at)));
  if (index < 0) return "write before the start: " + change;
  if (index >= static_cast<std::int64_t>(spec_.count)) return "write past the end: " + change;
  return "write to an input: " + change;
}

std::uint64_t GuardedBuffer::checksum() const {
  return utilities_->checksum(initial_->address(), whole_bytes(spec_));
}

}  // namespace hiptune
