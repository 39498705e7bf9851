#include "engine/limits.hpp"

#include "model/architectures.hpp"

#include <algorithm>

namespace hiptune {
namespace {

std::optional<std::string> over(std::string_view what, double amount,
                                std::optional<std::int64_t> limit) {
  if (!limit || amount <= static_cast<double>(*limit)) return std::nullopt;
  return fmt::format("{:.0f} {}, over the limit of {}", amount, what, *limit);
}

std::optional<std::string> over_limits(const LaunchSpec& launch, const Resources& used,
                                       const Target& target) {
  const auto real = [](std::int64_t number) { return static_cast<double>(number); };
  const Capabilities& limits = target.capabilities();
  const double threads = real(launch.block[0]) * real(launch.block[1]) * real(launch.block[2]);
  if (threads == 0) return "a block of no threads";
  std::vector<std::optional<std::string>> reasons{
      over("threads a block", threads, target.max_threads_per_block),
      over("bytes of shared memory", real(launch.shared_bytes) + real(used.shared_bytes),
           target.max_shared_bytes)};
  for (std::size_t axis = 0; axis < launch.grid.size(); ++axis) {
    const double blocks = real(launch.grid[axis]);
    reasons.push_back(
        over(fmt::format("blocks along {}", "xyz"[axis]), blocks, limits.max_blocks_along[axis]));
    reasons.push_back(over(fmt::format("threads along {}", "xyz"[axis]),
                           blocks * real(launch.block[axis]), limits.max_threads_along));
  }
  reasons.push_back(over("threads along z", real(launch.block[2]), limits.max_block_depth));
  reasons.push_back(over("registers a block", threads * used.registers.value_or(0),
                         limits.max_registers_per_block));
  const auto first =
      std::ranges::find_if(reasons, [](const auto& reason) { return reason.has_value(); });
  return first == reasons.end() ? std::nullopt : *first;
}

/// Returns why the backend or the kernel's own declaration rules out this kind of launch.
std::optional<std::string> unsupported(const LaunchSpec& launch, const Program& program,
                                       const Target& target) {
  const Capabilities& able = target.capabilities();
  const auto lacks = [&](std::string_view what) {
    return fmt::format("the {} backend has no {}", name_of(target.backend), what);
  };
  bool has_texture = false;
  for_each_argument(launch.arguments, [&](const ArgumentSpec& argument) {
    has_texture |= argument.kind == ArgumentSpec::Kind::texture;
  });
  if (has_texture && !able.has_textures) return lacks("textures");
  if (has_texture && !has_texture_units(target.architecture))
    return target.architecture + " has no textures";
  if (launch.cooperative && !able.has_cooperative_launch) return lacks("cooperative launch");
  if (launch.cluster) {
    constexpr int kFirstWithClusters = 90;
    if (!able.has_clusters) return lacks("clusters");
    if (std::stoi(target.architecture.substr(3)) < kFirstWithClusters)
      return fmt::format("{} has no clusters", target.architecture);
    for (std::size_t axis = 0; axis < launch.grid.size(); ++axis) {
      if (launch.grid[axis] % (*launch.cluster)[axis] != 0)
        return fmt::format("{} blocks along {} are no whole number of clusters of {}",
                           launch.grid[axis], "xyz"[axis], (*launch.cluster)[axis]);
    }
  }
  if (program.kernels.empty()) return std::nullopt;
  const auto reason = over("threads a block",
                           static_cast<double>(launch.block[0] * launch.block[1] * launch.block[2]),
                           program.kernel(launch.kernel).max_threads);
  return reason ? std::optional(*reason + " in the kernel's __launch_bounds__") : std::nullopt;
}

Resources resources_of(const LaunchSpec& launch, const Program& program, const Target& target) {
  if (program.kernels.empty()) return {};
  // A mean over the kernels may stem from another kernel, so nothing can be added to it.
  const bool is_mean =
      !target.capabilities().knows_shared_bytes_per_kernel && program.kernels.size() > 1;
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
      if (auto reason = unsupported(launch, candidate.program, target)) return reason;
    }
  }
  return std::nullopt;
}

}  // namespace hiptune
