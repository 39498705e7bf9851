// Memory in which views lie as they do in a call: overlapping, strided or misaligned.
#pragma once

#include "measure/guarded_buffer.hpp"

namespace hiptune {

/// Each view has a GuardedBuffer that holds its elements contiguously, and that is filled and
/// compared as any other. The region is where the kernels find those elements.
class GuardedRegion {
 public:
  /// The buffers must outlive it.
  GuardedRegion(UtilityKernels& utilities, std::vector<GuardedBuffer*> views);

  Address address_of(const GuardedBuffer& view) const;
  /// Makes the views start alike where they overlap. An input has the last word.
  void reconcile_starts();
  /// Fills the guards and the gaps with numbers that follow from the seed, and places the views.
  void start(std::uint64_t seed);
  /// Copies each view's present elements into the region.
  void place_views();
  /// Copies the written views back, and says what else has changed. The views must then be placed
  /// again.
  std::optional<std::string> collect();

 private:
  void copy(ViewLayout::Action action, const GuardedBuffer& view, Address dense) const;
  std::uint64_t checksum_without_written_views();

  UtilityKernels* utilities_;
  std::vector<GuardedBuffer*> views_;
  std::uint64_t bytes_ = 0;
  std::unique_ptr<Allocation> memory_;
  std::uint64_t checksum_ = 0;
};

}  // namespace hiptune
