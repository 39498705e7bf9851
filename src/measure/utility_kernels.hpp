#pragma once

#include "backends/compiler.hpp"
#include "backends/device.hpp"
#include "measure/embedded/records.hpp"

namespace hiptune {

using hiptune_measure::Comparison;
using hiptune_measure::Differences;
using hiptune_measure::Findings;
using hiptune_measure::Summary;
using hiptune_measure::ViewLayout;

/// Returns a size that neither a few huge values nor many zeros distort.
double typical_magnitude(const Summary& summary, std::uint64_t components);
/// Returns the mean size of the finite components that are not zero.
double mean_magnitude(const Summary& summary, std::uint64_t components);

/// Moves a `share` of a buffer's values by `step` times their size.
struct Perturbation {
  std::uint64_t seed = 0;
  double step = 0;
  double share = 1;
  /// Otherwise each goes up or down at random.
  bool towards_zero = false;
};

/// A run of elements on the device.
struct Elements {
  Address address = nullptr;
  ElementType type = ElementType::float32;
  std::uint64_t count = 0;

  std::uint64_t bytes() const { return count * bytes_of(type); }
  std::uint64_t components() const { return count * (is_complex(type) ? 2 : 1); }
};

/// The host's side of src/measure/embedded/measure.hip.
class UtilityKernels {
 public:
  static CompileRequest compile_request(const Target& target);

  UtilityKernels(Device& device, const Target& target, const Program& program);

  Device& device() const { return device_; }

  void fill(const Elements& elements, std::uint64_t seed, const Fill& fill);
  void perturb(const Elements& elements, const Perturbation& perturbation, const Fill& domain);
  /// Spreads integers over a wider range, in their order. Equal ones give way to random ones.
  void stretch(const Elements& elements, std::uint64_t seed, const Fill& range);
  /// Copies between contiguous elements and a view whose first element is at `first`.
  void copy_view(ViewLayout::Action action, const Elements& dense, Address first, const View& view);
  void invert_bytes(Address to, Address from, std::uint64_t bytes);
  void find_change(Address now, Address before, std::uint64_t bytes, std::uint64_t skip_begin,
                   std::uint64_t skip_end, Address findings);
  void find_wrong(const Comparison& comparison, Address findings);
  void flush_cache(Address zeros, std::uint64_t bytes);
  void gate(const HostFlag& open);

  // The calls below wait for the device.
  Differences differences(const Comparison& comparison, Address mirror = nullptr,
                          double least_bend = 0);
  /// With `of_change`, the magnitudes are those of the difference from `start`.
  Summary summarise(const Elements& elements, Address start, bool of_change = false);
  std::uint64_t checksum(Address data, std::uint64_t bytes);

 private:
  template <class... Arguments>
  void launch(const std::string& kernel, std::uint64_t threads, Arguments... arguments);
  /// Launches a kernel whose blocks each write one Part, and joins those.
  template <class Part, class... Arguments>
  Part reduce(const std::string& kernel, std::uint64_t components, Arguments... arguments);

  Device& device_;
  Program program_;
  std::unique_ptr<Module> module_;
  std::uint64_t most_threads_;
  std::unique_ptr<Allocation> scratch_;
};

}  // namespace hiptune
