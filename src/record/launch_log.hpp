// What the library in a recorded program is told, and what it writes. Each process has two files in
// the folder `log`: PID.launches with one SavedLaunch per line, and PID.totals.
#pragma once

#include <cxxabi.h>

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>

namespace hiptune::record {

/// Names the recording's folder, and switches the injected libraries on.
inline constexpr const char* kFolderVariable = "HIPTUNE_RECORD";

/// The calls that are only checked may hold this much memory together.
inline constexpr std::uint64_t kMostBytesOfOtherCalls = std::uint64_t{3} << 29;

struct LaunchShape {
  std::string symbol;
  std::array<std::int64_t, 3> grid{1, 1, 1};
  std::array<std::int64_t, 3> block{1, 1, 1};
  std::int64_t shared_bytes = 0;

  std::int64_t threads() const {
    return grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2];
  }
  /// Launches count as made in the same way unless their sizes differ by a power of two.
  auto way() const {
    return std::tuple(symbol, block, shared_bytes,
                      std::bit_width(static_cast<std::uint64_t>(threads())));
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchShape, symbol, grid, block, shared_bytes)
using LaunchWay = decltype(LaunchShape().way());

struct RecorderSettings {
  std::uint64_t limit_bytes = 0;
  /// The device variables' names in the source, by the symbols that they may have.
  std::map<std::string, std::string> variables;
  /// If set, only the launches of `plan` are saved. Each is a function's name and an ordinal.
  bool follows_plan = false;
  std::set<std::pair<std::string, std::int64_t>> plan;
  /// Unless this is empty, only these functions are saved, and if large only in these ways.
  std::map<std::string, LaunchShape> heaviest;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecorderSettings, limit_bytes, variables, follows_plan, plan,
                                   heaviest)

/// The byte at which an address lies, the index of a region, and the byte of it that is meant.
using SavedPointer = std::array<std::uint64_t, 3>;

/// An allocation or a variable. The texts name files in `data`, in which addresses are zero.
struct SavedRegion {
  std::string variable;
  std::uint64_t bytes = 0;
  std::string before;
  std::string after;
  std::string pointers;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedRegion, variable, bytes, before, after, pointers)

struct SavedParameter {
  std::vector<std::uint8_t> bytes;
  std::vector<SavedPointer> pointers;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedParameter, bytes, pointers)

struct SavedLaunch {
  LaunchShape shape;
  /// Counts the launches of all instances of the function, from 1.
  std::int64_t ordinal = 0;
  bool cooperative = false;
  std::vector<SavedParameter> parameters;
  std::vector<SavedRegion> regions;
  /// Says why it cannot be replayed, if it cannot.
  std::string obstacle;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedLaunch, shape, ordinal, cooperative, parameters, regions,
                                   obstacle)

/// All launches of one way.
struct LaunchTotal {
  LaunchShape shape;
  std::int64_t count = 0;
  double milliseconds = 0;
  bool is_in_graph = false;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchTotal, shape, count, milliseconds, is_in_graph)

/// A kernel's symbol as C++.
struct KernelName {
  /// With namespaces and template arguments.
  std::string instance;
  /// With neither.
  std::string function;
  /// With its brackets. Empty for extern "C".
  std::string parameters;

  explicit KernelName(const std::string& symbol) {
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                                 : nullptr,
        std::free);
    instance = demangled ? demangled.get() : symbol;
    constexpr std::string_view kAnonymous = "(anonymous namespace)::";
    for (std::size_t at = 0; (at = instance.find(kAnonymous)) != instance.npos;)
      instance.erase(at, kAnonymous.size());
    if (instance.starts_with("void ")) instance.erase(0, instance.find(' ') + 1);
    int depth = 0;
    for (std::size_t at = instance.ends_with(')') ? instance.size() : 0; at-- > 0;) {
      depth += static_cast<int>(instance[at] == ')') - static_cast<int>(instance[at] == '(');
      if (depth > 0) continue;
      parameters = instance.substr(at);
      instance.erase(at);
      break;
    }
    function = instance.substr(0, instance.find('<'));
    function.erase(0, function.rfind(':') + 1);
  }
};

}  // namespace hiptune::record
