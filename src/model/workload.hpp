// A problem with every expression evaluated: the plain data that a worker gets.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "hiptune/problem_definition.hpp"
#include "model/element_layout.hpp"
#include "model/view.hpp"
#include "support/files.hpp"

namespace hiptune {

/// What a problem says of a result's tolerance. The measuring worker derives the rest.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
  std::optional<double> terms;
  std::optional<ElementType> accumulator;
  /// The sizes suggest that one element is the sum of this many terms.
  double guessed_terms = 1;
  /// The limit on the whole buffer's mean squared error.
  std::optional<double> mean_square;
};

struct Fill {
  double low = 0;
  double high = 0;
  std::uint64_t step = 1;
  /// The index of the first element that it fills.
  std::uint64_t first = 0;

  bool is_random() const { return low < high; }
  bool operator==(const Fill&) const = default;
};

struct BufferSpec {
  std::string name;
  ElementType type = ElementType::float32;
  std::uint64_t count = 0;
  Role role = Role::input;
  Tolerance tolerance;
  /// A buffer that kernels read is filled by these in order. The first covers every element.
  std::vector<Fill> fills;
  /// The initial content. Where there are fills too, those serve the further data.
  Data content;
  /// The right result, where no reference kernel gives it.
  Data expected;
  /// Holds one double per element, which replaces the typical magnitude in its tolerance.
  Data scales;
  /// With this, its random values are the same in every configuration that has such a buffer.
  std::optional<std::uint64_t> seed;
  /// Set if the problem leaves its range open, so that it may be given wider data.
  bool takes_any_data = false;
  /// Sorts the result before it is compared.
  bool any_order = false;
  /// Set if `content` is only the handle of shared memory that holds it.
  bool content_is_on_device = false;
  /// Set if that memory is the buffer itself, with room for its guards. The application lends it,
  /// runs its callback on it, and puts the content there whenever the worker asks.
  bool is_on_loan = false;
  /// See BufferArgument for these two.
  bool is_compared = true;
  bool may_be_output = false;
  /// With a view, `content` and a callback's copy hold all of its byte range, gaps too.
  std::optional<View> view;
  /// See StoredPointers. The addresses go into `content` and `expected`.
  Data pointers;
  std::vector<std::string> pointer_targets;

  bool has_answer() const { return is_result(role) && is_compared; }
  ByteRange byte_range() const {
    return byte_range_of(view.value_or(View{}), static_cast<std::int64_t>(count),
                         static_cast<std::int64_t>(bytes_of(type)));
  }
};

struct TensorMap {
  std::vector<std::uint64_t> shape;
  std::vector<std::uint64_t> stride_bytes;
  std::vector<std::uint32_t> box;
  std::uint32_t swizzle_bytes = 0;
};

/// A linear texture has no height.
struct TextureSpec {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  int channels = 1;
  /// Its rows begin this many bytes apart.
  std::uint64_t pitch = 0;
};

struct ArgumentSpec {
  /// `bytes` is a scalar or a null pointer. `address`, `tensor_map` and `texture` stand for one
  /// buffer. `table` and `structure` are made of parts.
  enum class Kind { bytes, address, tensor_map, texture, table, structure };

  Kind kind = Kind::bytes;
  std::string name;
  std::string bytes;
  std::string buffer;
  TensorMap map;
  TextureSpec texture;
  std::vector<ArgumentSpec> parts;
  /// A part lies this many bytes into its table or struct.
  std::uint64_t offset = 0;
  /// An address lies this many bytes into its buffer.
  std::int64_t displacement = 0;
};

/// No kernel takes more bytes of arguments than this.
inline constexpr std::uint64_t kLargestStruct = 32'768;

/// Returns the bytes that an argument takes as a member of a struct.
inline std::uint64_t size_of(const ArgumentSpec& argument) {
  constexpr std::uint64_t kTensorMapBytes = 128;
  if (argument.kind == ArgumentSpec::Kind::bytes) return argument.bytes.size();
  return argument.kind == ArgumentSpec::Kind::tensor_map ? kTensorMapBytes : sizeof(void*);
}

/// Calls `visit` for each argument, and for each part of a table or a struct.
template <class Visit>
void for_each_argument(const std::vector<ArgumentSpec>& arguments, const Visit& visit) {
  for (const ArgumentSpec& argument : arguments) {
    visit(argument);
    for_each_argument(argument.parts, visit);
  }
}

using Extent = std::array<std::int64_t, 3>;

struct LaunchSpec {
  std::string kernel;
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  std::int64_t shared_bytes = 0;
  std::vector<ArgumentSpec> arguments;
  bool cooperative = false;
  std::optional<Extent> cluster;
  bool timed = true;
  /// These buffers are set to zero first.
  std::vector<std::string> zeroed = {};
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
  /// Says why it cannot run, if it cannot.
  std::string refusal;
  bool is_of_other_call = false;
};

/// There is one entry per test case. It is empty where a constraint rules the configuration out.
using Workloads = std::vector<std::optional<Workload>>;

/// Returns where the parameter list begins in a name such as `scale(int, float*)`, which picks one
/// of several overloads. Without such a list, that is the name's end.
inline std::size_t start_of_parameter_list(std::string_view kernel) {
  int depth = 0;
  for (std::size_t at = kernel.ends_with(')') ? kernel.size() : 0; at-- > 0;) {
    if (kernel[at] == ')') ++depth;
    if (kernel[at] == '(' && --depth == 0) return at;
  }
  return kernel.size();
}

/// Returns the C++ for the address of a kernel or a variable.
inline std::string address_expression(const std::string& name) {
  const std::size_t list = start_of_parameter_list(name);
  if (list == name.size()) return '&' + name;
  return "static_cast<void (*)" + name.substr(list) + ">(&" + name.substr(0, list) + ')';
}

/// All that a compiler needs of a problem.
struct Code {
  std::string source;
  /// Lists the kernels that will be launched, as the source names them.
  std::vector<std::string> kernels;
  std::vector<std::string> variables;
  std::vector<std::string> options;
  /// The compiler looks in these folders for what the source still includes.
  std::vector<std::string> include_paths;
  /// Set if the source includes a vendor's library, and if it begins with such includes.
  bool includes_libraries = false;
  bool begins_with_libraries = false;
  /// Set if it may include a file that is neither the compiler's own nor part of `source`.
  bool includes_other_files = false;
};

/// One size, with the buffers that all configurations share there.
struct TestCase {
  std::string label;
  std::vector<BufferSpec> buffers;
  /// The reference kernel's launches, or else the baseline's, or else none.
  Workload reference;
  /// A problem's DeviceCallback, with the handle of each buffer's copy.
  std::optional<DeviceCallback::Kind> callback = {};
  std::map<std::string, std::string> callback_copies = {};

  bool calls_reference_back() const { return callback == DeviceCallback::Kind::reference; }
  bool states_results() const {
    return std::ranges::any_of(buffers,
                               [](const BufferSpec& buffer) { return bool(buffer.expected); });
  }
};

}  // namespace hiptune
