#include "workers/rank_transport.hpp"

#include <dlfcn.h>

#include "support/installation.hpp"
#include "support/messages.hpp"

namespace hiptune {

std::unique_ptr<RankTransport> join_mpi_job() {
  const Path file = installation_folder() / "libexec/hiptune/libhiptune_mpi.so";
  if (!std::filesystem::exists(file))
    throw option_error("MpiJob", "not in this build, since CMake found no MPI");
  // MPI's own plug-ins look for its symbols. It is never closed.
  void* const module = ::dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const make = module == nullptr ? nullptr : ::dlsym(module, "hiptune_make_transport");
  if (make == nullptr) throw Error(fmt::format("cannot load MPI: {}", ::dlerror()));
  return std::unique_ptr<RankTransport>(reinterpret_cast<RankTransport* (*)()>(make)());
}

}  // namespace hiptune
