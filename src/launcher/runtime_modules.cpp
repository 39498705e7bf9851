#include "launcher/runtime_modules.hpp"

#include <fmt/format.h>

#include <dlfcn.h>
#include <link.h>

#include "model/unusable_gpu.hpp"
#include "support/installation.hpp"

namespace hiptune {
namespace {

/// Returns the file of the process's HIP runtime, if it has one. A second runtime would know none
/// of the first one's streams.
std::optional<std::string> loaded_hip() {
  std::vector<std::string> files;
  const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
    if (Path(library->dlpi_name).filename().string().starts_with("libamdhip64"))
      static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
    return 0;
  };
  ::dl_iterate_phdr(note, &files);
  if (files.size() > 1) {
    throw Error(fmt::format(
        "this process has two HIP runtimes, {} and {}. Load your own, as by importing PyTorch, "
        "before hiptune first uses a device",
        files[0], files[1]));
  }
  return files.empty() ? std::nullopt : std::optional(files[0]);
}

LoadedRuntime load_module(Backend backend) {
  const auto file_with = [&](std::string_view suffix) {
    return installation_folder() /
           fmt::format("libexec/hiptune/libhiptune_launch_{}{}.so", name_of(backend), suffix);
  };
  const std::optional<std::string> hip = backend == Backend::amd ? loaded_hip() : std::nullopt;
  // A runtime that only the linked module has brought stays out of others' sight.
  const bool is_unlinked =
      hip && ::dlopen(file_with("").c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr;
  if (is_unlinked && ::dlopen(hip->c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr)
    throw Error(::dlerror());
  const Path file = file_with(is_unlinked ? "_unlinked" : "");
  void* const library = ::dlopen(file.c_str(), RTLD_NOW);
  void* const entry =
      library != nullptr ? ::dlsym(library, "hiptune_application_runtime") : nullptr;
  if (entry == nullptr) throw Error(::dlerror());
  LoadedRuntime loaded{.runtime =
                           reinterpret_cast<decltype(&hiptune_application_runtime)>(entry)()};
  loaded.devices = loaded.runtime->devices();
  if (loaded.devices.empty()) throw Error("it finds no device");
  return loaded;
}

}  // namespace

LoadedRuntime load_runtime(std::optional<Backend> wanted) {
  std::string reason;
  UnusableGpus unusable;
  for (const Backend backend : {Backend::amd, Backend::nvidia, Backend::cpu}) {
    if (backend == Backend::cpu && !wanted) unusable.refuse_cpu();
    try {
      if (backend == wanted.value_or(backend)) return load_module(backend);
    } catch (const Error& error) {
      reason = fmt::format("the {} backend is unavailable: {}", name_of(backend), error.what());
      unusable.note(backend, error.what());
    }
  }
  throw Error(reason);
}

}  // namespace hiptune
