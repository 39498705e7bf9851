#include "support/installation.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "support/messages.hpp"

namespace hiptune {

Path installation_folder() {
  static const char kInThisLibrary = 0;
  Dl_info library{};
  if (::dladdr(&kInThisLibrary, &library) == 0) throw Error("cannot find hiptune's own library");
  // Tests and benchmarks link this code into a program in bin/, and the loader knows that only by
  // argv[0].
  const bool in_program = library.dli_fname == std::string_view(program_invocation_name);
  return std::filesystem::canonical(in_program ? "/proc/self/exe" : library.dli_fname)
      .parent_path()
      .parent_path();
}

}  // namespace hiptune
