#include "support/installation.hpp"

#include <dlfcn.h>

#include "support/error.hpp"

namespace hiptune {

Path installation_folder() {
  static const char kInThisLibrary = 0;
  Dl_info library{};
  if (::dladdr(&kInThisLibrary, &library) == 0) throw Error("cannot find hiptune's own library");
  return std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
}

}  // namespace hiptune
