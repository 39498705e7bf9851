#include "measure/guarded_region.hpp"

#include <fmt/format.h>

namespace hiptune {

GuardedRegion::GuardedRegion(UtilityKernels& utilities, std::vector<GuardedBuffer*> views)
    : utilities_(&utilities), views_(std::move(views)) {
  std::ranges::stable_sort(views_, {}, [](const GuardedBuffer* view) {
    const BufferSpec& spec = view->spec();
    return spec.role == Role::input ? 2 : spec.role == Role::inout && !spec.may_be_output ? 1 : 0;
  });
  for (const GuardedBuffer* view : views_) {
    const BufferSpec& spec = view->spec();
    bytes_ = std::max(bytes_, with_guards(spec.view->offset + spec.byte_range().end));
  }
  memory_ = utilities.device().allocate(bytes_);
}

Address GuardedRegion::address_of(const GuardedBuffer& view) const {
  return memory_->address() + kGuardBytes + view.spec().view->offset;
}

void GuardedRegion::copy(ViewLayout::Action action, const GuardedBuffer& view,
                         Address dense) const {
  const BufferSpec& spec = view.spec();
  utilities_->copy_view(action, {dense, spec.type, spec.count}, address_of(view), *spec.view);
}

void GuardedRegion::reconcile_starts() {
  for (const ViewLayout::Action action : {ViewLayout::scatter, ViewLayout::gather}) {
    for (const GuardedBuffer* view : views_) copy(action, *view, view->start());
  }
}

void GuardedRegion::start(std::uint64_t seed) {
  const ElementType type = views_.back()->spec().type;
  utilities_->fill({memory_->address(), type, bytes_ / bytes_of(type)}, seed, kGuardFill);
  place_views();
  checksum_ = checksum_without_written_views();
  place_views();
}

void GuardedRegion::place_views() {
  for (const GuardedBuffer* view : views_) copy(ViewLayout::scatter, *view, view->data());
}

std::uint64_t GuardedRegion::checksum_without_written_views() {
  for (const GuardedBuffer* view : views_) {
    if (view->spec().role != Role::input) copy(ViewLayout::clear, *view, view->data());
  }
  return utilities_->checksum(memory_->address(), bytes_);
}

std::optional<std::string> GuardedRegion::collect() {
  std::vector<std::string_view> names;
  for (const GuardedBuffer* view : views_) {
    names.emplace_back(view->spec().name);
    if (view->spec().role != Role::input) copy(ViewLayout::gather, *view, view->data());
  }
  if (checksum_without_written_views() == checksum_) return std::nullopt;
  return fmt::format(
      "write to an input, to a gap between elements or past an end, in the memory of {}",
      fmt::join(names, " and "));
}

}  // namespace hiptune
