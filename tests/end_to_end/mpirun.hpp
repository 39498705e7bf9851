#pragma once

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {

inline constexpr const char* kMpirun =
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe --bind-to "
    "none "
    "--mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo";

inline bool has_mpi() {
  return std::filesystem::exists(build_folder() / "libexec/hiptune/libhiptune_mpi.so");
}

}  // namespace hiptune::testing
