#pragma once

#include "measure/shared_memory.hpp"
#include "measure/utility_kernels.hpp"

namespace hiptune {

/// Guards hold ordinary numbers that differ from buffer to buffer. One fixed pattern would hide a
/// stray `y[n] = x[n]`, and NaN a stray `y[n] += 1`.
inline constexpr Fill kGuardFill{16, 127};

/// A kernel's buffer between two guard zones, with a copy of how it starts. An input on loan has no
/// such copy: a checksum shows whether it has changed, and it is then made anew.
class GuardedBuffer {
 public:
  /// Returns the device memory that one takes, together with the right answer for a result.
  static std::uint64_t footprint(const BufferSpec& spec);

  GuardedBuffer(UtilityKernels& utilities, BufferSpec spec, std::uint64_t seed,
                CallBack call_back = {});

  const BufferSpec& spec() const { return spec_; }
  Address data() const;
  Elements elements() const { return {data(), spec_.type, spec_.count}; }
  /// Returns the copy of how its elements start.
  Address start() const;
  /// Returns null unless each element has a scale of its own for its tolerance.
  Address scales() const { return scales_ ? scales_->address() : nullptr; }
  Region region() const;
  void copy_start_to(const Region& variable) const;

  // Changes to the initial content take effect at the next reset().
  void fill_start(const std::vector<Fill>& fills, std::uint64_t seed);
  /// Starts with the given content again, and returns false where fills have not replaced any.
  bool restore_content();
  void stretch_start(const Fill& range, std::uint64_t seed);
  /// Turns an inout whose content does not matter into an output.
  void make_output();
  /// Turns an inout that is never written into an input.
  void make_input() { spec_.role = Role::input; }
  /// Makes it start as it does now on every set of data.
  void fix_start();
  void fill_guards(std::uint64_t seed);
  /// Makes an integer output's poison differ from the present content in every element.
  void poison_against_content();

  /// Goes back to how it starts: the same input or poison, and the same guards.
  void reset();
  /// Sorts its elements on the host. Any NaN goes last.
  void sort();

  /// Copies its elements to or from shared memory that holds its view's whole byte range.
  void copy_shared(ViewLayout::Action action, Address elements, const Allocation& shared) const;

  /// Returns null unless it is on loan.
  const OpenedMemory* loan() const { return dynamic_cast<const OpenedMemory*>(live_.get()); }

  /// Queues the search for a write to the guards or to an input.
  void find_stray_write(Address findings) const;
  std::string explain_stray_write(std::uint64_t byte) const;
  /// Returns the bytes of the component that lies at this address.
  std::string component(Address at) const;
  /// Returns a checksum of the initial copy, which no kernel may touch.
  std::uint64_t checksum() const;
  /// Covers what it holds now.
  std::uint64_t live_checksum() const;

 private:
  /// The steps are applied in order, and the first two replace all that an earlier one of their
  /// kind did.
  enum class Layer { guards, data, stretch };

  Address initial() const { return (initial_ ? initial_ : live_)->address(); }
  void change_start(Layer layer, std::function<void()> step);
  void take_loaned_content();

  UtilityKernels* utilities_;
  BufferSpec spec_;
  std::unique_ptr<Allocation> live_;
  std::unique_ptr<Allocation> initial_;
  std::unique_ptr<Allocation> scales_;
  std::unique_ptr<Allocation> content_;
  CallBack call_back_;
  /// Only without `initial_`: what makes the start, and the checksum of that once it is made.
  std::map<Layer, std::function<void()>> steps_;
  std::optional<std::uint64_t> start_checksum_;
};

}  // namespace hiptune
