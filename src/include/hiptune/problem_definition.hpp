// A problem as typed values. docs/problem-file.md explains each under the key of the same name.
#pragma once

#include <filesystem>
#include <variant>

#include "hiptune/element_type.hpp"
#include "hiptune/expression.hpp"
#include "hiptune/host.hpp"

namespace HIPTUNE_EXPORT hiptune {

enum class Role { input, output, inout, workspace };
template <>
inline constexpr std::array<std::string_view, 4> kNames<Role>{"input", "output", "inout",
                                                              "workspace"};

inline bool is_result(Role role) { return role == Role::output || role == Role::inout; }

/// An argument's type. The value kReal stands for the type of the chosen precision.
using ArgumentType = std::optional<ElementType>;
inline constexpr ArgumentType kReal = std::nullopt;

/// What a problem says of a buffer's tolerance. docs/verification.md derives the rest.
struct ToleranceRule {
  std::optional<Expression> relative = {};
  std::optional<Expression> absolute = {};
  std::optional<Expression> terms = {};
  ArgumentType accumulator = kReal;
};

/// Fills every `step`-th element with a random value from `low` to `high`. Without `high` the value
/// is `low` itself, which may read the element's index `i`.
struct FillRule {
  Expression low;
  std::optional<Expression> high = {};
  std::optional<Expression> step = {};
};

/// A raw or .npy file that holds exactly one buffer.
struct DataFile {
  std::filesystem::path path;
};

/// A buffer's content comes from a file, from an expression of the index `i`, or from the program.
using Content = std::variant<DataFile, Expression, Data>;

struct ScalarArgument {
  ArgumentType type;
  /// A list gives a complex number, a vector such as float3, or an array.
  Expression value;
};

/// What is fixed of a buffer whose shape comes with each call.
struct ArrayRule {
  int rank = 1;
  /// A strided array's strides come with each call too. Any other is contiguous in C order.
  bool is_strided = false;
};

/// The addresses that a buffer holds. The file has three 64-bit integers for each: the byte at
/// which it lies, an index in `targets`, and the byte of that buffer to which it points.
struct StoredPointers {
  DataFile file;
  std::vector<std::string> targets;
};

struct BufferArgument {
  ArgumentType type;
  Expression count;
  Role role = Role::input;
  ToleranceRule tolerance = {};
  /// A later fill overwrites the earlier ones. Without any, the values are random.
  std::vector<FillRule> fills = {};
  /// The initial content, in place of the fills.
  std::optional<Content> content = {};
  /// The right result, in place of a reference.
  std::optional<Content> expected = {};
  /// Names the __constant__ or __device__ variable that the buffer is copied to, if there is one.
  std::string symbol = {};
  /// Names the parameter whose value is the type, as in "half", in place of `type`.
  std::string type_parameter = {};
  /// Lets the result's elements come in any order.
  bool any_order = false;
  /// A result that may differ from one configuration to the next is written, but not compared.
  bool is_compared = true;
  /// For an inout: a check poisons it like an output if the results do not depend on its content.
  bool may_be_output = false;
  /// Set where each call of a launcher gives the buffer's shape; see Problem::array().
  std::optional<ArrayRule> array = {};
  std::optional<StoredPointers> pointers = {};
};

/// An input whose content HostCode::prepare makes for each configuration.
struct PreparedArgument {
  ArgumentType type;
};

/// A buffer as NVIDIA's TMA sees it. All counts are in elements, with the innermost first.
struct TensorMapArgument {
  std::string buffer;
  std::vector<Expression> shape;
  /// Each dimension but the first has a stride. An empty list means that there are no gaps.
  std::vector<Expression> strides = {};
  std::vector<Expression> box = {};
  Expression swizzle_bytes = {};
};

struct NullArgument {};

/// The address of a byte in an earlier buffer.
struct PointerArgument {
  std::string buffer;
  std::int64_t offset = 0;
};

/// An array on the device that holds the addresses of earlier buffers.
struct PointerTableArgument {
  std::vector<std::string> buffers;
};

/// A texture object over an earlier buffer. It is 2-D where it has a width and a height.
struct TextureArgument {
  std::string buffer;
  std::optional<Expression> width = {};
  std::optional<Expression> height = {};
  /// One texel has 1, 2 or 4 of the buffer's elements.
  int channels = 1;
};

struct StructField {
  std::string member;
  /// Names the earlier argument that the member holds.
  std::string argument;
  /// Without this offset in bytes, the member follows the one before as C lays it out, and the
  /// compiler checks that by the member's name.
  std::optional<std::int64_t> offset = {};
};

/// A struct that is passed by value. Its bytes are zero where no field covers them.
struct StructArgument {
  std::vector<StructField> fields;
};

struct Argument {
  std::string name;
  std::variant<ScalarArgument, BufferArgument, PreparedArgument, TensorMapArgument, NullArgument,
               PointerTableArgument, TextureArgument, StructArgument, PointerArgument>
      kind;
  /// Messages about it start with this. By default they give its place in the list.
  std::string where = {};

  /// Returns null for an argument of another kind.
  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&kind);
  }
};

struct LaunchRule {
  std::string kernel;
  std::vector<Expression> block = {};
  std::vector<Expression> grid = {};
  Expression shared_bytes = {};
  /// By default the kernel gets all arguments but those that are copied to a symbol, or that a
  /// struct or a table of pointers holds.
  std::optional<std::vector<std::string>> arguments = {};
  std::optional<Expression> when = {};
  /// The kernel is launched this often. Expressions see which time it is as `repetition`.
  std::optional<Expression> repeat = {};
  /// Runs all blocks at once, so that they can wait for each other.
  bool cooperative = false;
  /// The blocks per cluster along each axis.
  std::vector<Expression> cluster = {};
  /// A launch that is not timed only puts the result in a form that can be compared. It comes last.
  bool timed = true;
  /// Messages about it start with this. By default they give its place in the list.
  std::string where = {};
};

struct ReferenceRule {
  /// Empty where the reference lies in the problem's own source.
  std::optional<std::filesystem::path> source = {};
  std::vector<LaunchRule> launches = {};
};

/// A further call that is checked but not timed. It has buffers of its own.
struct OtherCall {
  std::vector<Argument> arguments;
  std::vector<LaunchRule> launches;
};

/// A change to the source or to a header. The parameters that it reads do not become macros.
struct SourceEdit {
  std::filesystem::path file;
  /// Both count from 1, and the column counts bytes.
  std::size_t line = 1;
  std::size_t column = 1;
  std::string old_text;
  /// An expression between braces stands for its value.
  std::string new_text;
  Expression when = 1;
};

struct ParameterRule {
  std::string name;
  /// A list or a single value. It may read the sizes and the facts of the device.
  Expression values;
};

struct CompilerOptionRule {
  /// `{NAME}` in it stands for a parameter's value.
  std::string text;
  std::optional<Expression> when = {};
};

/// The limits of a search for which the options give none.
struct Budget {
  std::optional<std::size_t> configurations = {};
  /// A divisor, as Options::fraction is.
  std::optional<double> fraction = {};
  std::optional<double> seconds = {};
};

using NamedExpressions = std::vector<std::pair<std::string, Expression>>;

/// Where a definition came from.
struct ProblemOrigin {
  /// Messages name this file, and the definition's paths are relative to its folder.
  std::filesystem::path file = {};
  /// The paths name files inside the library, and not on the disk.
  bool is_embedded = false;
  /// What the file's format calls the source and a launch's kernel, for messages.
  std::string source_key = "source";
  std::string kernel_key = "kernel";
  /// Says why a T1 file's kernel cannot run, as with OpenCL. Its space can still be counted.
  std::string kernel_fault = {};
  /// A T1 file's default configuration has these values in place of the first ones.
  Assignment default_values = {};
};

/// What other tuners' formats allow, and a problem file does not.
struct Leniency {
  /// A parameter may hide a built-in name, and in a count it stands for its first value.
  bool parameters_anywhere = false;
  /// Only some results need be stated, and a reference on the host may take their place.
  bool partial_results = false;
  /// The space can be counted even where the kernel cannot run.
  bool space_alone = false;
};

/// What to tune, for any device, size and precision. Nothing in it is checked until it is used.
struct ProblemDefinition {
  std::string name = {};
  std::string description = {};
  std::filesystem::path source = {};
  std::vector<std::filesystem::path> include_paths = {};
  std::vector<CompilerOptionRule> compiler_options = {};
  /// The flags that this compile_commands.json has for the source come before compiler_options.
  std::filesystem::path compile_commands = {};
  Assignment sizes = {};
  Assignment cpu_sizes = {};
  /// These sizes select a case and measure nothing, so a database never takes one value for
  /// another. With arrays, each value gets a check of its own, and no search of its own.
  std::vector<std::string> choices = {};
  /// These further sizes are checked but not timed. They may read the tuned sizes.
  std::vector<NamedExpressions> also_check = {};
  /// The winners of these problems, where they have been found, fix this one's parameters.
  std::vector<std::string> inherits = {};
  std::vector<Precision> precisions = {};
  /// Other expressions may use these names in place of the expressions that they stand for.
  NamedExpressions definitions = {};
  std::vector<ParameterRule> parameters = {};
  std::vector<Expression> constraints = {};
  std::vector<Argument> arguments = {};
  std::vector<LaunchRule> launches = {};
  std::optional<ReferenceRule> reference = {};
  /// The vendor's BLAS routine for the same work. It has no block or grid.
  std::optional<LaunchRule> blas = {};
  std::optional<Expression> flops = {};
  std::optional<Expression> bytes = {};
  Budget budget = {};
  HostCode host = {};
  ProblemOrigin origin = {};
  /// The problem's own metrics, which come before Options::metrics.
  NamedExpressions metrics = {};
  /// The first ranks, and a second gives a Pareto front. Each is a text for Objective::parse().
  std::vector<std::string> objectives = {};
  /// Declares that the kernels take any size, so that a pass at `also_check` covers all sizes.
  bool any_size = false;
  /// The source's text, in place of the content of the file `source`.
  std::optional<std::string> source_text = {};
  /// Of two edits that overlap, only the earlier is made.
  std::vector<SourceEdit> edits = {};
  std::vector<OtherCall> other_calls = {};
  /// A run-time compiler then gets only the declarations that the kernels can reach.
  bool excerpt = false;
  Leniency leniency = {};
  /// Enables the warnings about weak checks and idle parameters.
  bool warns = true;
  /// A database of GPU records that comes with the problem. Searches and launchers start from it.
  std::filesystem::path records = {};

  /// A problem with arrays takes its sizes from calls. Those may be any integers, and their names
  /// hide the built-in ones.
  bool has_arrays() const {
    for (const Argument& argument : arguments) {
      if (const auto* buffer = argument.as<BufferArgument>(); buffer && buffer->array) return true;
    }
    return false;
  }
};

}  // namespace hiptune
