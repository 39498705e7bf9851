#include "backends/cpu/compiler_log.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hiptune {
namespace {

struct BackendLimit {
  /// The output holds this text where the limit was met.
  std::string_view sign;
  std::string_view words;
};

// The functions that embedded/cpu/unsupported.hpp declares.
constexpr BackendLimit kUndefinedFunctions[] = {
    {"hiptune_cpu_lacks_grid_sync", "cannot synchronise a grid, since it runs one block at a time"},
    {"hiptune_cpu_lacks_clusters", "has no clusters"},
    {"hiptune_cpu_lacks_wide_tiles", "has no tiles that are wider than a wave"},
    {"hiptune_cpu_lacks_textures", "has no textures or surfaces"},
    {"hiptune_cpu_lacks_device_launches", "cannot launch a kernel from a kernel"},
    {"hiptune_cpu_lacks_assembly", "cannot run a GPU's inline assembly"}};

constexpr BackendLimit kOtherLimits[] = {
    {"cub/", "does not have CUB"},
    {"rocprim/", "does not have rocPRIM"},
    {"thrust/", "does not have Thrust"},
    {"in 'asm'", "cannot run a GPU's inline assembly"},
    {"Assembler messages", "cannot run a GPU's inline assembly"}};

/// Returns the log up to the end of its first error. Only that one is sure to be a cause, and not
/// the result of an earlier one.
std::string_view through_first_error(std::string_view log) {
  return log.substr(0, log.find('\n', log.find("rror: ")));
}

bool first_error_has(std::string_view log, std::initializer_list<std::string_view> signs) {
  const std::string_view start = through_first_error(log);
  const std::string_view line = start.substr(start.rfind('\n') + 1);
  return std::ranges::any_of(
      signs, [&](std::string_view sign) { return line.find(sign) != std::string_view::npos; });
}

}  // namespace

bool is_own_refusal(std::string_view log) {
  return first_error_has(log, {"static assertion failed", "#error"});
}

bool is_redefinition(std::string_view log) {
  return first_error_has(log, {"redefinition", "redeclar", "conflicting decl", "ambiguating"});
}

std::string with_explanation(std::string log) {
  for (const auto& [symbol, words] : kUndefinedFunctions) {
    if (log.find(fmt::format("undefined reference to `{}'", symbol)) != std::string::npos)
      return fmt::format("error: the cpu backend {}\n", words);
  }
  for (const auto& [sign, words] : kOtherLimits) {
    if (through_first_error(log).find(sign) != std::string_view::npos)
      return fmt::format("error: the cpu backend {}\n{}", words, log);
  }
  return log;
}

}  // namespace hiptune
