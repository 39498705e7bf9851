// A problem with every expression evaluated: the plain data that a worker gets.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace hiptune {

/// An element passes where |got - wanted| <= absolute + relative * max(|wanted|, typical |wanted|).
struct Tolerance {
  double relative = 0;
  double absolute = 0;
  /// A limit for the buffer as a whole.
  std::optional<double> mean_square;
};

struct Fill {
  double low = 0;
  double high = 0;
  std::uint64_t step = 1;
};

struct BufferSpec {
  std::string name;
  Type type = Type::float32;
  std::uint64_t count = 0;
  Role role = Role::input;
  Tolerance tolerance;
  /// For what a kernel reads, in order. The first covers every element.
  std::vector<Fill> fills;
  /// Takes the place of the fills.
  Data content;
  /// The right result, where no reference kernel gives it.
  Data expected;
  /// A double for each element, in place of the typical magnitude.
  Data scales;
};

struct TensorMap {
  std::vector<std::uint64_t> shape;
  std::vector<std::uint64_t> stride_bytes;
  std::vector<std::uint32_t> box;
  std::uint32_t swizzle_bytes = 0;
};

/// A buffer's name, perhaps with the map that stands for it, or else a scalar's bytes.
struct ArgumentSpec {
  std::string buffer;
  std::string bytes;
  std::optional<TensorMap> map;
};

using Extent = std::array<std::int64_t, 3>;

struct LaunchSpec {
  std::string kernel;
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  std::int64_t shared_bytes = 0;
  std::vector<ArgumentSpec> arguments;
};

/// A buffer that is copied to a variable of the program before the launches.
struct VariableSpec {
  std::string variable;
  std::string buffer;
};

/// What one configuration, or the reference, runs at one size.
struct Workload {
  /// Its workspaces, and the inputs that were prepared for it.
  std::vector<BufferSpec> own_buffers;
  std::vector<LaunchSpec> launches;
  std::vector<VariableSpec> variables;
  /// Why it cannot run, if it cannot.
  std::string refusal;
};

/// One for each case, or nothing where the constraints rule the configuration out there.
using Workloads = std::vector<std::optional<Workload>>;

/// All that a compiler needs of a problem.
struct Code {
  std::string source;
  /// The kernels that will be launched, as the source names them.
  std::vector<std::string> kernels;
  std::vector<std::string> variables;
  std::vector<std::string> options;
};

/// One size, with the buffers that all configurations share there.
struct TestCase {
  std::string label;
  std::vector<BufferSpec> buffers;
  /// Has no launches where the problem has no reference kernel.
  Workload reference;

  bool states_results() const {
    return std::ranges::any_of(buffers,
                               [](const BufferSpec& buffer) { return bool(buffer.expected); });
  }
};

}  // namespace hiptune
