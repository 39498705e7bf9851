#include "measure/guarded_buffer.hpp"

#include <cmath>
#include <tuple>

namespace hiptune {
namespace {

/// NaN in every floating-point format.
constexpr unsigned char kPoison = 0xff;

std::uint64_t data_bytes(const BufferSpec& spec) { return spec.count * bytes_of(spec.type); }

std::uint64_t whole_bytes(const BufferSpec& spec) { return with_guards(data_bytes(spec)); }

/// Further data takes the place of such a buffer's content, which it must then get back.
bool keeps_content(const BufferSpec& spec) {
  return spec.content && spec.count > 0 && (!spec.fills.empty() || spec.takes_any_data);
}

}  // namespace

std::uint64_t GuardedBuffer::footprint(const BufferSpec& spec) {
  if (spec.is_on_loan) return whole_bytes(spec) * (spec.role == Role::input ? 1 : 3);
  return 2 * whole_bytes(spec) + (spec.has_answer() ? data_bytes(spec) : 0) +
         (keeps_content(spec) ? data_bytes(spec) : 0) + spec.scales.bytes().size() +
         (spec.view ? spec.byte_range().size() : 0);
}

GuardedBuffer::GuardedBuffer(UtilityKernels& utilities, BufferSpec spec, std::uint64_t seed,
                             CallBack call_back)
    : utilities_(&utilities),
      spec_(std::move(spec)),
      live_(spec_.is_on_loan ? std::make_unique<OpenedMemory>(utilities.device(),
                                                              std::string(spec_.content.bytes()),
                                                              whole_bytes(spec_), call_back)
                             : utilities.device().allocate(whole_bytes(spec_))),
      call_back_(std::move(call_back)) {
  if (!spec_.is_on_loan || spec_.role != Role::input)
    initial_ = utilities.device().allocate(whole_bytes(spec_));
  fill_guards(seed);
  if (!spec_.content) fill_start(spec_.fills, seed);
  if (spec_.is_on_loan) {
    take_loaned_content();
  } else if (spec_.content_is_on_device) {
    const std::uint64_t bytes = spec_.byte_range().size();
    const OpenedMemory shared(utilities.device(), std::string(spec_.content.bytes()), bytes,
                              call_back_);
    shared.pull(0, bytes);
    copy_shared(ViewLayout::gather, start(), shared);
    utilities.device().synchronize();
  } else if (spec_.content && spec_.view) {
    const auto staged = utilities.device().allocate(spec_.content.bytes().size() + 1);
    utilities.device().upload(staged->address(), spec_.content.bytes());
    copy_shared(ViewLayout::gather, start(), *staged);
    utilities.device().synchronize();
  } else if (spec_.content) {
    utilities.device().upload(start(), spec_.content.bytes());
  }
  if (keeps_content(spec_) && !spec_.is_on_loan) {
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

Address GuardedBuffer::start() const { return initial() + kGuardBytes; }

/// A step must not refer to this object, which may move.
void GuardedBuffer::change_start(Layer layer, std::function<void()> step) {
  if (initial_) return step();
  if (layer == Layer::data) steps_.erase(Layer::stretch);
  steps_[layer] = std::move(step);
  start_checksum_.reset();
}

void GuardedBuffer::take_loaned_content() {
  change_start(Layer::data, [&device = utilities_->device(), call_back = call_back_,
                             name = spec_.name, loan = loan(), live = elements(), to = start()] {
    device.synchronize();
    call_back({HostRequest::Kind::refill, name});
    loan->pull(kGuardBytes, live.bytes());
    if (to != live.address) device.copy(to, live.address, live.bytes());
  });
}

void GuardedBuffer::fill_start(const std::vector<Fill>& fills, std::uint64_t seed) {
  if (fills.empty()) return;
  change_start(Layer::data, [utilities = utilities_,
                             to = Elements{start(), spec_.type, spec_.count}, fills, seed] {
    for (const Fill& fill : fills) utilities->fill(to, 3 * seed + 2, fill);
  });
}

bool GuardedBuffer::restore_content() {
  if (!keeps_content(spec_)) return false;
  if (spec_.is_on_loan) {
    take_loaned_content();
  } else {
    utilities_->device().copy(start(), content_->address(), data_bytes(spec_));
  }
  return true;
}

void GuardedBuffer::stretch_start(const Fill& range, std::uint64_t seed) {
  change_start(Layer::stretch,
               [utilities = utilities_, to = Elements{start(), spec_.type, spec_.count}, range,
                seed] { utilities->stretch(to, 3 * seed + 2, range); });
}

void GuardedBuffer::fix_start() {
  spec_.fills.clear();
  spec_.takes_any_data = false;
  content_.reset();
}

void GuardedBuffer::make_output() {
  spec_.role = Role::output;
  fix_start();
  utilities_->device().set(start(), kPoison, data_bytes(spec_));
}

void GuardedBuffer::copy_shared(ViewLayout::Action action, Address elements,
                                const Allocation& shared) const {
  utilities_->copy_view(action, {elements, spec_.type, spec_.count},
                        shared.address() - spec_.byte_range().begin, spec_.view.value_or(View{}));
}

void GuardedBuffer::fill_guards(std::uint64_t seed) {
  const auto between = [&](Address from, Address to) {
    return Elements{from, spec_.type, (to - from) / bytes_of(spec_.type)};
  };
  change_start(
      Layer::guards,
      [utilities = utilities_, before = between(initial(), start()),
       after = between(start() + data_bytes(spec_), initial() + whole_bytes(spec_)), seed] {
        utilities->fill(before, 3 * seed, kGuardFill);
        utilities->fill(after, 3 * seed + 1, kGuardFill);
      });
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
  if (initial_) return utilities_->device().copy(live_->address(), initial(), whole_bytes(spec_));
  if (start_checksum_ && start_checksum_ == live_checksum()) return;
  for (const auto& [layer, step] : steps_) step();
  start_checksum_ = live_checksum();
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
  const std::uint64_t skipped = spec_.role == Role::input && initial_ ? 0 : data_bytes(spec_);
  utilities_->find_change(live_->address(), initial(), whole_bytes(spec_), kGuardBytes,
                          kGuardBytes + skipped, findings);
  if (!initial_ && live_checksum() != start_checksum_)
    utilities_->device().set(findings + offsetof(Findings, first_changed_byte), 0,
                             sizeof(Findings::first_changed_byte));
}

std::string GuardedBuffer::component(Address at) const {
  std::string bytes(bytes_of(component_of(spec_.type)), '\0');
  utilities_->device().download(bytes.data(), at, bytes.size());
  return bytes;
}

std::string GuardedBuffer::explain_stray_write(std::uint64_t byte) const {
  if (!initial_)
    return fmt::format("write to an input, or past its ends: {} has changed", spec_.name);
  const std::uint64_t size = bytes_of(spec_.type);
  const std::uint64_t at = byte - byte % bytes_of(component_of(spec_.type));
  const auto index = static_cast<std::int64_t>(byte / size - kGuardBytes / size);
  const std::string change =
      fmt::format("{}[{}] changed from {} to {}", spec_.name, index,
                  format_component(spec_.type, component(initial_->address() + at)),
                  format_component(spec_.type, component(live_->address() + at)));
  if (index < 0) return "write before the start: " + change;
  if (index >= static_cast<std::int64_t>(spec_.count)) return "write past the end: " + change;
  return "write to an input: " + change + ", and it is not among the `outputs`";
}

std::uint64_t GuardedBuffer::checksum() const {
  return initial_ ? utilities_->checksum(initial(), whole_bytes(spec_)) : 0;
}

std::uint64_t GuardedBuffer::live_checksum() const {
  return utilities_->checksum(live_->address(), whole_bytes(spec_));
}

}  // namespace hiptune
