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

/// What one configuration, or the reference, runs at one size.
struct Workload {
  std::vector<BufferSpec> workspaces;
  std::vector<LaunchSpec> launches;
};

/// One size, with the buffers that all configurations share there.
struct TestCase {
  std::string label;
  std::vector<BufferSpec> buffers;
  /// Has no launches where the problem has no reference.
  Workload reference;
};

}  // namespace hiptune
