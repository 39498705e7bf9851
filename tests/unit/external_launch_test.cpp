#include "engine/external_launch.hpp"

#include <doctest/doctest.h>

namespace hiptune::testing {
namespace {

TEST_SUITE("unit") {
  TEST_CASE("an external kernel's grid counts clusters, and each block has scratch memory") {
    const KernelInterface kernel{
        .arguments = {{.buffer = "x"}, {.bytes = "four"}, {.scratch_bytes_per_block = 128}},
        .threads_per_block = 384,
        .shared_bytes = 1000,
        .blocks_per_cluster = 2};
    Candidate candidate{.program = {.interface = kernel},
                        .workloads = {Workload{.launches = {{.grid = {5, 3, 1}}}}}};
    complete_external_launch(candidate);
    const Workload workload = candidate.workloads[0].value_or(Workload{});
    const LaunchSpec& launch = workload.launches.at(0);
    CHECK(launch.grid == Extent{10, 3, 1});
    CHECK(launch.cluster == Extent{2, 1, 1});
    CHECK(launch.block == Extent{384, 1, 1});
    CHECK(launch.shared_bytes == 1000);
    CHECK(launch.arguments.at(0).buffer == "x");
    CHECK(launch.arguments.at(1).bytes == "four");
    CHECK(launch.arguments.at(2).buffer == workload.own_buffers.at(0).name);
    CHECK(workload.own_buffers.at(0).count == 30 * 128);
  }
}

}  // namespace
}  // namespace hiptune::testing
