#include "engine/limits.hpp"

#include <algorithm>

namespace hiptune {
namespace {

constexpr std::int64_t kLongestGrid = 2'147'483'647;
constexpr std::int64_t kWidestNvidiaGrid = 65'535;
constexpr std::int64_t kDeepestNvidiaBlock = 64;
constexpr std::int64_t kMostAmdThreadsAlong = 4'294'967'295;
constexpr std::int64_t kNvidiaRegistersPerBlock = 65'536;

std::optional<std::string> over(std::string_view what, double amount, std::int64_t limit) {
  if (amount <= static_cast<double>(limit)) return std::nullopt;
  return fmt::format("{:.0f} {}, over the limit of {}", amount, what, limit);
}

std::optional<std::string> over_limits(const LaunchSpec& launch, const Resources& used,
                                       const Target& target) {
  const auto real = [](std::int64_t number) { return static_cast<double>(number); };
  const bool nvidia = target.backend == Backend::nvidia;
  const double threads = real(launch.block[0]) * real(launch.block[1]) * real(launch.block[2]);
  if (threads == 0) return "a block of no threads";
  std::vector<std::optional<std::string>> reasons{
      over("threads a block", threads, target.max_threads_per_block),
      over("bytes of shared memory", real(launch.shared_bytes) + real(used.shared_bytes),
           target.max_shared_bytes)};
  for (std::size_t axis = 0; axis < launch.grid.size(); ++axis) {
    const double blocks = real(launch.grid[axis]);
    reasons.push_back(over(fmt::format("blocks along {}", "xyz"[axis]), blocks,
                           nvidia && axis > 0 ? kWidestNvidiaGrid : kLongestGrid));
    if (target.backend != Backend::amd) continue;
    reasons.push_back(over(fmt::format("threads along {}", "xyz"[axis]),
                           blocks * real(launch.block[axis]), kMostAmdThreadsAlong));
  }
  if (nvidia) {
    reasons.push_back(over("threads along z", real(launch.block[2]), kDeepestNvidiaBlock));
    reasons.push_back(
        over("registers a block", threads * used.registers.value_or(0), kNvidiaRegistersPerBlock));
  }
  const auto first =
      std::find_if(reasons.begin(), reasons.end(), [](auto& reason) { return reason; });
  return first == reasons.end() ? std::nullopt : *first;
}

Resources resources_of(const LaunchSpec& launch, const Program& program, const Target& target) {
  if (program.kernels.empty()) return {};
  // The cpu backend's figure may stem from another kernel, so nothing can be added to it.
  const bool is_mean = target.backend == Backend::cpu && program.kernels.size() > 1;
  return is_mean && launch.shared_bytes > 0 ? Resources{} : program.kernel(launch.kernel).resources;
}

}  // namespace

std::optional<std::string> over_limits(const Candidate& candidate, const Target& target) {
  if (const std::string& refusal = candidate.workloads[0]->refusal; !refusal.empty())
    return refusal;
  if (candidate.workloads[0]->launches.empty()) return "no launch applies to it";
  for (const std::optional<Workload>& workload : candidate.workloads) {
    if (!workload) continue;
    for (const LaunchSpec& launch : workload->launches) {
      const Resources used = resources_of(launch, candidate.program, target);
      if (auto reason = over_limits(launch, used, target)) return reason;
    }
  }
  return std::nullopt;
}

}  // namespace hiptune
