#include "launcher/call_layout.hpp"

#include <fmt/format.h>

#include <numeric>

namespace hiptune {
namespace {

/// No load or store needs more alignment than this.
constexpr std::int64_t kFullAlignment = 16;

std::int64_t address_in(CallArguments arguments, const CallLayout::Buffer& buffer) {
  return reinterpret_cast<std::intptr_t>(arguments[buffer.place].pointer);
}

std::int64_t alignment_of(std::int64_t address) {
  return (address | kFullAlignment) & -(address | kFullAlignment);
}

}  // namespace

CallLayout::CallLayout(const Instance& instance, const CallSignature& signature,
                       CallArguments arguments) {
  for (BufferSpec& spec : instance.shared_buffers()) {
    const std::size_t place = signature.place_of(spec.name).value();
    const CallSignature::Slot& slot = signature.slots()[place];
    const LaunchArgument& given = arguments[place];
    View& view = spec.view.emplace();
    if (slot.array && slot.array->is_strided) {
      view.shape.assign(given.shape.begin(), given.shape.end());
      view.strides.assign(given.strides, given.strides + given.shape.size());
    }
    buffers_.push_back({spec.name, place, slot.is_written, view, spec.byte_range()});
    if (const std::int64_t needed = buffers_.back().range.size();
        !slot.array && given.bytes.value_or(needed) < needed) {
      const auto each = static_cast<std::int64_t>(bytes_of(slot.type));
      signature.refuse(place, fmt::format("has {} elements, but these sizes need {}",
                                          *given.bytes / each, needed / each));
    }
  }
}

/// Buffers that are only read cannot disturb each other. Strided ones count with their gaps.
template <class Visit>
void CallLayout::for_each_overlap(CallArguments arguments, const Visit& visit) const {
  for (std::size_t j = 1; j < buffers_.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const Buffer& a = buffers_[i];
      const Buffer& b = buffers_[j];
      const std::int64_t offset = address_in(arguments, b) - address_in(arguments, a);
      if ((a.is_written || b.is_written) && std::max(a.range.begin, offset + b.range.begin) <
                                                std::min(a.range.end, offset + b.range.end))
        visit(i, j, offset);
    }
  }
}

LayoutCode CallLayout::code_of(CallArguments arguments) const {
  LayoutCode code;
  for (const Buffer& buffer : buffers_) {
    if (const std::int64_t alignment = alignment_of(address_in(arguments, buffer));
        alignment < kFullAlignment)
      code.insert(code.end(), {-1, static_cast<std::int64_t>(buffer.place), alignment});
  }
  for_each_overlap(arguments, [&](std::int64_t i, std::int64_t j, std::int64_t offset) {
    code.insert(code.end(), {i, j, offset});
  });
  return code;
}

void CallLayout::describe(CallArguments arguments, Evidence& evidence) const {
  std::vector<std::string> parts;
  for_each_overlap(arguments, [&](std::size_t i, std::size_t j, std::int64_t offset) {
    parts.push_back(fmt::format("{} at {}{}", buffers_[j].name, buffers_[i].name,
                                offset == 0 ? "" : fmt::format("{:+} bytes", offset)));
  });
  evidence.overlaps = fmt::format("{}", fmt::join(std::exchange(parts, {}), ", "));
  for (const Buffer& buffer : buffers_) {
    if (const std::int64_t alignment = alignment_of(address_in(arguments, buffer));
        alignment < kFullAlignment)
      parts.push_back(fmt::format("{} aligned to {} bytes", buffer.name, alignment));
  }
  evidence.alignment = fmt::format("{}", fmt::join(parts, ", "));
}

std::map<std::string, View> CallLayout::views_of(CallArguments arguments) const {
  std::vector<int> regions(buffers_.size());
  std::iota(regions.begin(), regions.end(), 0);
  for_each_overlap(arguments, [&](std::size_t i, std::size_t j, std::int64_t /*offset*/) {
    std::ranges::replace(regions, int{regions[j]}, int{regions[i]});
  });
  std::map<int, std::int64_t> starts;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const std::int64_t begin =
        (address_in(arguments, buffers_[i]) + buffers_[i].range.begin) & -kFullAlignment;
    std::int64_t& start = starts.try_emplace(regions[i], begin).first->second;
    start = std::min(start, begin);
  }
  std::map<std::string, View> views;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    View view = buffers_[i].view;
    view.region = regions[i];
    view.offset = address_in(arguments, buffers_[i]) - starts[regions[i]];
    view.overlaps = std::ranges::count(regions, regions[i]) > 1;
    if (buffers_[i].range.size() > 0 && (view.overlaps || view.offset != 0 || !view.shape.empty()))
      views[buffers_[i].name] = std::move(view);
  }
  return views;
}

}  // namespace hiptune
