// Turns the arguments of a Python call into those of a Launcher.
#pragma once

#include "arrays.hpp"
#include "bindings.hpp"

namespace hiptune::python {

class PythonCall {
 public:
  /// Calls of one kind have the same types, ranks and device, and so the same launcher.
  using Kind = std::vector<std::int64_t>;

  /// Returns false for a call that Python must see to: one with a fault, and, unless it is vetted,
  /// one that PyTorch is tracing or needs a gradient of. None is left out of the arguments.
  bool read(const nb::tuple& values, bool is_vetted);

  const Kind& kind() const { return kind_; }
  std::span<const LaunchArgument> arguments() const { return arguments_; }
  /// `given` is None, a handle, or a library's stream.
  void* stream(nb::handle given) const;
  /// Tells autograd that the tensors among these have been written.
  void raise_versions(const nb::tuple& values, std::span<const std::size_t> places) const;

 private:
  bool read_array(Library& library, nb::handle array, bool is_vetted);
  bool read_scalar(nb::handle object);

  Kind kind_;
  std::vector<LaunchArgument> arguments_;
  std::vector<ArrayView> views_;
  nb::handle first_array_;
  /// See hiptune._torch_state.present_mode(). Empty until the call has shown a tensor.
  std::optional<int> torch_mode_;
};

}  // namespace hiptune::python
