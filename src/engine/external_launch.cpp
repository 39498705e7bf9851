#include "engine/external_launch.hpp"

namespace hiptune {

void complete_external_launch(Candidate& candidate) {
  const std::optional<KernelInterface>& kernel = candidate.program.interface;
  if (!kernel) return;
  Workload& workload = candidate.workloads.at(0).value();
  LaunchSpec& launch = workload.launches.at(0);
  launch.grid[0] *= kernel->blocks_per_cluster;
  launch.block[0] = kernel->threads_per_block;
  launch.shared_bytes = kernel->shared_bytes;
  launch.cooperative = kernel->cooperative;
  if (kernel->blocks_per_cluster > 1) launch.cluster = {kernel->blocks_per_cluster, 1, 1};
  for (const auto& [buffer, bytes, scratch_bytes] : kernel->arguments) {
    ArgumentSpec& argument = launch.arguments.emplace_back(ArgumentSpec{.bytes = bytes});
    if (!bytes.empty()) continue;
    argument.kind = ArgumentSpec::Kind::address;
    argument.buffer = buffer.empty() ? fmt::format("scratch {}", launch.arguments.size()) : buffer;
    if (!buffer.empty()) continue;
    const std::int64_t blocks = launch.grid[0] * launch.grid[1] * launch.grid[2];
    workload.own_buffers.push_back({.name = argument.buffer,
                                    .type = ElementType::uint8,
                                    .count = static_cast<std::uint64_t>(blocks * scratch_bytes),
                                    .role = Role::workspace});
  }
}

}  // namespace hiptune
