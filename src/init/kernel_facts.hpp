// What `hiptune init` asks the source reader, and what it learns. The reader is a program of its
// own, so that the library needs no libclang and outlives a crash of it.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace hiptune {

struct ReadRequest {
  std::string source;
  /// An empty name means the first kernel that can be drafted.
  std::string kernel;
  /// clang's options for include folders and macros.
  std::vector<std::string> options;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadRequest, source, kernel, options)

/// A parameter of a kernel, a member of one, or a __constant__ variable.
struct Slot {
  enum class Kind { numbers, pointer, pointer_table, null, texture };

  /// For a member this is its path, as in "shape.rows".
  std::string name;
  Kind kind = Kind::numbers;
  std::int64_t offset = 0;
  /// Names an ElementType: that of the numbers, or of what the pointer or texture leads to.
  std::string element = "uint8";
  /// A vector type, an array or a struct is this many elements.
  std::int64_t count = 1;
  /// An enum or a bool is not, since only a few values are valid.
  bool is_arithmetic = true;
  bool is_read_only = false;
  /// The source's own value as an expression, or nothing.
  std::string value;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slot, name, kind, offset, element, count, is_arithmetic,
                                   is_read_only, value)

struct ParameterFacts {
  /// Only the name counts where it is a struct.
  Slot whole;
  bool is_struct = false;
  std::vector<Slot> members;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParameterFacts, whole, is_struct, members)

/// A macro, constant or template parameter that holds an integer and that a tuner could set.
struct Setting {
  std::string name;
  std::int64_t value = 1;
  /// Set if the value is the source's and not a guess.
  bool is_own = true;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setting, name, value, is_own)

/// A launch in the source as a problem file's expressions, each of which is empty where it could
/// not be followed. They may name settings. `$2` stands for the kernel's parameter of that index,
/// and `$x`, `$y` and `$z` for the sides of the block.
struct SourceLaunch {
  /// The file and line, or empty where the source has no launch.
  std::string place;
  std::vector<std::string> block;
  std::vector<std::string> grid;
  std::string shared_bytes;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLaunch, place, block, grid, shared_bytes)

/// What a kernel does, together with the functions that it calls.
struct KernelBody {
  /// The code as the compiler prints it, so without macros and comments.
  std::string text;
  bool has_static_shared = false;
  bool has_dynamic_shared = false;
  bool has_static_assert = false;
  bool synchronizes_grid = false;
  /// The arguments of __launch_bounds__ and __cluster_dims__, as C++.
  std::string launch_bounds;
  std::string cluster;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelBody, text, has_static_shared, has_dynamic_shared,
                                   has_static_assert, synchronizes_grid, launch_bounds, cluster)

struct KernelFacts {
  /// The kernel's name, with namespaces and template arguments. Settings stand in it by name.
  std::string name;
  std::vector<ParameterFacts> parameters;
  std::vector<Slot> constant_variables;
  std::vector<Setting> settings;
  SourceLaunch launch;
  KernelBody body;
  /// The source's words that contain BLOCK, which a new parameter's macro would break.
  std::vector<std::string> taken_names;
  bool needs_cpp20 = false;
  std::vector<std::string> notes;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelFacts, name, parameters, constant_variables, settings,
                                   launch, body, taken_names, needs_cpp20, notes)

}  // namespace hiptune
