#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "hiptune/host.hpp"
#include "problem/expression.hpp"
#include "problem/source/source.hpp"
#include "problem/types.hpp"

namespace hiptune {

enum class Role { input, output, inout, workspace };
template <>
inline constexpr std::array<std::string_view, 4> kNames<Role>{"input", "output", "inout",
                                                              "workspace"};

inline bool is_result(Role role) { return role == Role::output || role == Role::inout; }

/// What a problem says of a buffer's tolerance. docs/verification.md derives the rest.
struct ToleranceRule {
  std::optional<Expression> relative;
  std::optional<Expression> absolute;
  std::optional<Expression> terms;
  std::optional<Type> accumulator;
};

/// Random values from `low` to `high` for every `step`-th element.
struct FillRule {
  Expression low;
  Expression high;
  Expression step;
};

/// Makes a buffer's content on the host, given its type, its count and the sizes.
using DataRule = std::function<Data(Type, std::uint64_t, const Scope&)>;

/// A buffer as NVIDIA's tensor copy engine sees it. All counts are of elements, innermost first.
struct TensorMapRule {
  std::string buffer;
  std::vector<Expression> shape;
  /// Of all dimensions but the first. None means no gaps.
  std::vector<Expression> strides;
  std::vector<Expression> box;
  Expression swizzle_bytes;
};

struct Argument {
  std::string name;
  /// Empty for `real`, the chosen precision's type.
  std::optional<Type> type;
  /// A scalar's value, or a buffer's count of elements.
  Expression amount;
  /// Empty for a scalar.
  std::optional<Role> role;
  ToleranceRule tolerance;
  std::vector<FillRule> fills;
  /// With this it is neither a scalar nor a buffer.
  std::optional<TensorMapRule> map;
  /// Takes the place of the fills.
  DataRule content;
  /// Takes the place of a reference.
  DataRule expected;
  /// The __constant__ or __device__ variable that it is copied to, if any.
  std::string symbol;
  /// Whether it is an input that each configuration's Preparation supplies.
  bool prepared = false;

  bool is_scalar() const { return !role && !map; }
};

struct Launch {
  std::string kernel;
  std::vector<Expression> block;
  std::vector<Expression> grid;
  Expression shared_bytes;
  std::vector<std::string> arguments;
  std::optional<Expression> when;
  /// How often it is launched. Expressions see which time it is as `repetition`.
  std::optional<Expression> repeat;
};

struct Reference {
  /// Empty where the reference lies in the problem's own source.
  std::optional<Source> source;
  std::vector<Launch> launches;
};

struct ParameterRule {
  std::string name;
  Expression values;
};

struct OptionRule {
  /// `{NAME}` stands for a parameter's value.
  std::string text;
  std::optional<Expression> when;
};

/// The limits of a search for which the user gives none.
struct Budget {
  std::optional<std::size_t> configurations;
  /// A divisor, as with --fraction.
  std::optional<double> fraction;
  std::optional<double> seconds;
};

/// What to tune, for any device, size and precision. docs/problem-file.md explains each member.
struct ProblemRules {
  std::string name;
  std::string description;
  Source source;
  Assignment sizes;
  Assignment cpu_sizes;
  /// These may read the tuned sizes.
  std::vector<std::vector<std::pair<std::string, Expression>>> also_check;
  /// The problems whose winners, where they have been found, fix this one's parameters.
  std::vector<std::string> inherits;
  std::vector<Precision> precisions;
  std::vector<ParameterRule> parameters;
  std::vector<Expression> constraints;
  std::vector<Argument> arguments;
  std::vector<Launch> launches;
  std::optional<Reference> reference;
  /// The same work as a routine of the vendor's BLAS. It has no block or grid.
  std::optional<Launch> blas;
  std::optional<Expression> flops;
  std::optional<Expression> bytes;
  std::vector<OptionRule> compiler_options;
  HostReference host_reference;
  Preparer prepare;
  Deriver derive;
  Summariser summarise;
  Budget budget;

  bool is_verified() const {
    return reference || host_reference ||
           std::ranges::any_of(arguments, [](const Argument& a) { return a.expected != nullptr; });
  }
};

/// What the user chose for one run of a problem.
struct Choices {
  std::optional<Precision> precision;
  Assignment sizes;
  /// A list for each parameter whose values are replaced.
  Assignment parameter_values;
  Assignment scalars;
  /// A further limit on each result: the mean of its squared errors.
  std::optional<double> max_l2_norm;
};

}  // namespace hiptune
