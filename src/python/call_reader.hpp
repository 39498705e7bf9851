// Turns the arguments of a Python call into those of a Launcher.
#pragma once

#include <cstring>
#include <memory_resource>
#include <utility>

#include "arrays.hpp"
#include "bindings.hpp"

namespace hiptune::python {

class PythonCall {
 public:
  /// Calls of one kind have the same types, ranks and device, and so the same launcher.
  using Kind = std::span<const std::int64_t>;

  PythonCall() = default;
  /// Reads values that Python has vetted.
  explicit PythonCall(const nb::tuple& values) {
    if (!read(values, true)) throw InputError("an argument is no number that fits 64 bits");
  }

  /// Returns false for a call that Python must see to: one with a fault, and, unless it is vetted,
  /// one that PyTorch is tracing or needs a gradient of. None is left out of the arguments.
  bool read(const nb::tuple& values, bool is_vetted);

  /// Adds to the kind what Triton specialises an integer's code on.
  void part_by_specialization();
  /// These sizes, which the kernel does not take, follow the arguments.
  void set_sizes(std::span<const std::int64_t> sizes) {
    arguments_.erase(arguments_.end() - std::exchange(sizes_, std::ssize(sizes)), arguments_.end());
    arguments_.insert(arguments_.end(), sizes.begin(), sizes.end());
  }

  Kind kind() const { return kind_; }
  std::span<const LaunchArgument> arguments() const { return arguments_; }
  /// `given` is None, a handle, or a library's stream.
  void* stream(nb::handle given) const;
  /// Tells autograd that the tensors among these have been written.
  void raise_versions(const nb::tuple& values, std::span<const std::size_t> places) const;

 private:
  bool read_array(Library& library, nb::handle array, bool is_vetted);
  bool read_scalar(nb::handle object);

  /// Most calls fit this, and so allocate nothing.
  std::array<std::byte, 4096> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<std::int64_t> kind_{&memory_};
  std::pmr::vector<LaunchArgument> arguments_ = std::pmr::vector<LaunchArgument>(&memory_);
  std::pmr::vector<ArrayView> views_{&memory_};
  std::ptrdiff_t sizes_ = 0;
  nb::handle first_array_;
  /// See hiptune._torch_state.present_mode(). Empty until the call has shown a tensor.
  std::optional<int> torch_mode_;
};

struct KindOrder {
  using is_transparent = void;
  bool operator()(PythonCall::Kind a, PythonCall::Kind b) const {
    return a.size() != b.size() ? a.size() < b.size()
                                : std::memcmp(a.data(), b.data(), a.size_bytes()) < 0;
  }
};

template <class Target>
using ByKind = std::map<std::vector<std::int64_t>, Target, KindOrder>;

}  // namespace hiptune::python
