// What an application passes to a launcher, and what that means for the problem.
#pragma once

#include <boost/container/small_vector.hpp>

#include "hiptune/launcher.hpp"
#include "problem/validated_problem.hpp"

namespace hiptune {

using CallArguments = std::span<const LaunchArgument>;
/// Calls that have the same shape make the same launches, but for their arguments' values.
using CallShape = boost::container::small_vector<std::int64_t, 24>;

/// Kernels take short cuts for 0 and 1, and small integers select modes, so each of those values is
/// a class of its own. All others share this class, so that a new value needs no new search.
inline constexpr std::int64_t kOrdinaryValue = INT64_MAX;
std::int64_t class_of(const Value& scalar, bool is_integer_type);

class CallSignature {
 public:
  struct Slot {
    enum class Kind { size, scalar, buffer };

    Kind kind = Kind::size;
    std::string name;
    /// Names the size that it gives.
    std::string size = {};
    ElementType type = ElementType::int64;
    /// False for a size that the kernels do not get under this name.
    bool is_argument = true;
    /// Set for an integer that no expression reads, such as a seed. It is no part of a CallShape.
    bool is_free = false;
    bool is_written = false;
    std::optional<ArrayRule> array = {};
    std::size_t alignment = 1;
  };

  /// Throws InputError for a name that no call can give, or for a buffer that is left out.
  CallSignature(const ValidatedProblem& problem, const LauncherOptions& options,
                const std::vector<Expression>& key);

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Slot>& slots() const { return slots_; }
  /// Returns the place of a kernel's argument that each call passes.
  std::optional<std::size_t> place_of(const std::string& argument) const;

  /// Adds the sizes and the scalars' classes. Throws InputError for arguments that do not fit.
  void check_and_extend(CallArguments arguments, CallShape& shape) const;
  /// Returns the options with the call's sizes and scalars in them.
  Options options_for(CallArguments arguments, Options options) const;

  /// Writes a scalar as the kernel takes it. Throws InputError where it does not fit the type.
  void encode(std::size_t place, const LaunchArgument& scalar, char* to) const;

  [[noreturn]] void refuse(std::size_t place, std::string_view cause) const;

 private:
  void check_buffer(std::size_t place, const LaunchArgument& given, CallShape& shape) const;
  void check_range(std::size_t place, const LaunchArgument& given) const;

  std::string problem_name_;
  bool has_arrays_;
  std::vector<std::string> names_;
  std::vector<Slot> slots_;
};

/// Returns the names that the problem's expressions read, but for the arguments that only pass a
/// size on, and the counts of arrays.
std::set<std::string> names_read_by(const ValidatedProblem& problem);

}  // namespace hiptune
