#include <dlfcn.h>
#include <hip/hip_version.h>
#include <link.h>

#include "backends/elf.hpp"
#include "backends/hip/vendor.hpp"
#include "support/json.hpp"

namespace hiptune::vendor {
namespace {

constexpr std::uint32_t kMetadataNote = 32;  // NT_AMDGPU_METADATA
/// Without this, each code object has a symbol of its own, so that equal code is never recognised.
constexpr const char* kFixedUnitId = "-cuid=hiptune";

Json metadata_of(std::string_view code) {
  const std::optional<std::string> note = ElfFile(code).note(kMetadataNote);
  if (!note) throw Error("the code object has no metadata note");
  return Json::from_msgpack(*note);
}

}  // namespace

const char* const kCompilerName = "hiprtc";
const char* const kResourceReportOption = nullptr;

std::string environment_options() {
  return settings_of({"HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND",
                      "AMD_COMGR_DRIVER_OPTIONS_APPEND", "HIPTUNE_WHOLE_HEADER"});
}

std::vector<std::string> compile_options(const std::string& architecture) {
  std::vector<std::string> options{"--gpu-architecture=" + architecture, "-std=c++17", "-O3",
                                   kFixedUnitId};
  // The application's runtime may be older than this compiler, and not know version 6.
  if (HIP_VERSION >= 60300000) options.emplace_back("-mcode-object-version=5");
  return options;
}

/// From about ROCm 7 on, the compiler no longer looks in ROCm's own include folder.
void fit_to_headers(const Code& /*code*/, const Path& /*scratch*/,
                    std::vector<std::string>& options) {
  static const Path kFolder = library_file().parent_path().parent_path() / "include";
  // Clang must find its own wrappers of the system's headers before those. Any other ROCm must come
  // before the distribution's.
  if (std::filesystem::exists(kFolder / "hip"))
    options.push_back((kFolder == "/usr/include" ? "-idirafter" : "-isystem") + kFolder.string());
}

std::string advice_for(std::string_view /*log*/) { return {}; }

/// ROCm keeps the header's text in a library beside hiprtc's, which has the same version.
std::optional<BuiltInHeader> replaceable_header() {
  if (std::getenv("HIPTUNE_WHOLE_HEADER") != nullptr) return std::nullopt;
  const Path own = library_file();
  const std::string name = own.filename();
  const Path file = own.parent_path() /
                    ("libhiprtc-builtins" + name.substr(std::min(name.find(".so"), name.size())));
  void* const library = ::dlopen(file.c_str(), RTLD_NOW);
  if (library == nullptr) return std::nullopt;
  const auto* text = static_cast<const char*>(::dlsym(library, "__hipRTC_header"));
  const auto* size = static_cast<const unsigned*>(::dlsym(library, "__hipRTC_header_size"));
  if (text == nullptr || size == nullptr) return std::nullopt;
  return BuiltInHeader{.name = "hiprtc_runtime.h", .text = {text, ::strnlen(text, *size)}};
}

/// Loading the device libraries is a fifth of a small compile, and many kernels take no more from
/// them than threadIdx and blockIdx.
void fit_to_excerpt(LeanHeader::Excerpt& excerpt, std::vector<std::string>& options) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kIndices{
      {{"__ockl_get_local_id", "workitem"}, {"__ockl_get_group_id", "workgroup"}}};
  const auto needs_library = [&](std::string_view name) {
    return name == "printf" ||
           (name.starts_with("__oc") && name != kIndices[0].first && name != kIndices[1].first);
  };
  if (std::ranges::any_of(excerpt.names, needs_library)) return;
  for (const auto& [function, kind] : kIndices) {
    excerpt.text.insert(
        0, fmt::format("extern \"C\" inline __attribute__((device, always_inline)) unsigned long "
                       "{0}(unsigned axis) {{\n"
                       "  return axis == 0 ? {1}_x() : axis == 1 ? {1}_y() : {1}_z();\n}}\n",
                       function, fmt::format("__builtin_amdgcn_{}_id", kind)));
  }
  options.emplace_back("-nogpulib");
}

std::string other_libraries() {
  std::string found;
  const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* text) {
    if (std::string_view(library->dlpi_name).find("libamd_comgr") != std::string_view::npos)
      *static_cast<std::string*>(text) = library->dlpi_name;
    return 0;
  };
  ::dl_iterate_phdr(note, &found);
  return found.empty() ? "" : "; " + file_identity(std::filesystem::canonical(found));
}

std::string translate_option(const std::string& option) {
  return option.ends_with("-use_fast_math") ? "-ffast-math" : option;
}

/// Older versions of hiprtc find a template instance only if it is spelled as a demangler would
/// spell it. They reject `scan<>`, and 256 in place of 256u.
std::string find_kernel_symbol(const std::string& name, const std::string& code) {
  const std::string qualified = name.substr(0, name.find_first_of("<("));
  const std::string identifier = qualified.substr(qualified.rfind(':') + 1);
  const std::string mangled = std::to_string(identifier.size()) + identifier;
  const Json metadata = metadata_of(code);
  std::vector<std::string> symbols;
  for (const Json& kernel : metadata.at("amdhsa.kernels")) {
    const std::string symbol = kernel.at(".name");
    if (symbol.find(mangled) != std::string::npos) symbols.push_back(symbol);
  }
  if (symbols.size() != 1) {
    throw InputError(
        fmt::format("error: this hiprtc cannot find {}; write out its arguments in full", name));
  }
  return symbols[0];
}

CompiledKernel describe_kernel(const std::string& name, const std::string& symbol,
                               const std::string& code, const std::string& /*log*/) {
  const Json metadata = metadata_of(code);
  for (const Json& kernel : metadata.at("amdhsa.kernels")) {
    if (kernel.at(".name") != symbol) continue;
    return {.name = name,
            .symbol = symbol,
            .resources = {.registers = kernel.at(".vgpr_count").get<int>(),
                          .spills = kernel.value(".vgpr_spill_count", 0) +
                                    kernel.value(".sgpr_spill_count", 0),
                          .shared_bytes = kernel.at(".group_segment_fixed_size")},
            .max_threads = kernel.at(".max_flat_workgroup_size").get<std::int64_t>()};
  }
  throw InputError(fmt::format("error: {} is not a __global__ function", symbol));
}

const char* const kOfflineCompilerName = "hipcc";
const char* const kOfflinePreamble = "#include <hip/hip_runtime.h>\n";

std::string offline_environment_options() { return settings_of({"HIPCC_COMPILE_FLAGS_APPEND"}); }

std::vector<std::string> offline_options(const std::string& architecture) {
  return {"--offload-arch=" + architecture, "-std=c++17", "-O3",       "--cuda-device-only",
          "--no-gpu-bundle-output",         "-c",         kFixedUnitId};
}

std::string translate_offline_option(const std::string& option) { return translate_option(option); }

}  // namespace hiptune::vendor
