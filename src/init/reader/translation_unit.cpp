#include "init/reader/translation_unit.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/embedded.hpp"
#include "support/files.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune::reader {
namespace {

constexpr std::size_t kLargestSource = 16 * kMiB;
/// clang gets the prelude from memory, so no such file need exist.
constexpr const char* kPreludePath = "/hiptune/prelude.hpp";

bool is_hip(const Path& source, std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
  if (source.extension() == ".hip" || has("<hip/") || has("\"hip/")) return true;
  return source.extension() != ".cu" && source.extension() != ".cuh" && !has("<cuda");
}

/// Returns the include folder of the toolkit that has this header. The toolkit is the one that the
/// variable names. Without that, it lies in the usual place or has its programs on the path.
std::optional<Path> toolkit_headers(const char* variable, const Path& usual, const Path& header) {
  std::vector<Path> roots{usual};
  const char* path = std::getenv("PATH");
  for (const std::string_view folder : split(path == nullptr ? "" : path, ':'))
    roots.push_back(Path(folder).parent_path());
  if (const char* given = std::getenv(variable)) roots = {given};
  for (const Path& root : roots) {
    std::error_code unreadable;
    // clang searches /usr/include anyway, and it must stay behind the C++ library's folders.
    if (std::filesystem::exists(root / "include" / header, unreadable))
      return root == "/usr" ? std::nullopt : std::optional(root / "include");
  }
  return std::nullopt;
}

std::vector<std::string> dialect_options(bool hip) {
  if (hip) {
    std::vector<std::string> options{"-xhip", "-D__HIP_PLATFORM_AMD__"};
    if (const auto folder = toolkit_headers("ROCM_PATH", "/opt/rocm", "hip/hip_runtime.h"))
      options.push_back("-isystem" + folder->string());
    return options;
  }
  // With __CUDA_ARCH__ the source is read as nvcc reads it for the device, host code included.
  std::vector<std::string> options{"-xcuda", "--cuda-path=/nonexistent", "-D__CUDACC__",
                                   "-D__CUDA_ARCH__=900"};
  if (const auto folder = toolkit_headers("CUDA_PATH", "/usr/local/cuda", "cuda_runtime.h")) {
    options.push_back("-isystem" + folder->string());
    options.push_back("-isystem" + (*folder / "cccl").string());
  }
  return options;
}

std::vector<std::string> clang_options(const ReadRequest& request, const Additions& additions,
                                       bool hip) {
  std::vector<std::string> options = dialect_options(hip);
  // clang's own support for a toolkit is left out, as it knows only those that are older than it.
  options.insert(options.end(),
                 {"--cuda-host-only", "-nogpuinc", "-nogpulib", "-ferror-limit=0",
                  "-fno-spell-checking", "-Wno-everything", "-Werror=zero-length-array",
                  additions.cpp20 ? "-std=c++20" : "-std=c++17", "-include", kPreludePath});
  options.insert(options.end(), request.options.begin(), request.options.end());
  // libclang looks for its own headers beside itself, where not every distribution puts them.
  if (std::filesystem::exists(HIPTUNE_CLANG_RESOURCES "/include/stddef.h"))
    options.emplace_back("-resource-dir=" HIPTUNE_CLANG_RESOURCES);
  for (const Setting& macro : additions.macros)
    options.push_back(fmt::format("-D{}={}", macro.name, macro.value));
  return options;
}

std::vector<CompilerError> errors_of(CXTranslationUnit unit) {
  std::vector<CompilerError> errors;
  CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit);
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); ++i) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
    if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error) continue;
    const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    CompilerError error{.place = place_of(location),
                        .message = take(clang_getDiagnosticSpelling(diagnostic)),
                        .is_in_system_header = clang_Location_isInSystemHeader(location) != 0};
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned j = 0; j < clang_getNumDiagnosticsInSet(notes); ++j)
      error.causes.push_back(
          place_of(clang_getDiagnosticLocation(clang_getDiagnosticInSet(notes, j))));
    errors.push_back(std::move(error));
  }
  return errors;
}

}  // namespace

TranslationUnit::TranslationUnit(const ReadRequest& request, const Additions& additions)
    : index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  std::string text = read_text(request.source, kLargestSource) + "\n\n";
  first_probe_line_ = std::ranges::count(text, '\n') + 1;
  for (std::size_t i = 0; i < additions.probes.size(); ++i)
    text += fmt::format("auto* hiptune_probe_{} = &{};\n", i, additions.probes[i]);

  const std::vector<std::string> options =
      clang_options(request, additions, is_hip(request.source, text));
  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(), &std::string::c_str);
  const std::string prelude(embedded_files().at("src/init/embedded/declarations.hpp"));
  std::array<CXUnsavedFile, 2> files{{{request.source.c_str(), text.data(), text.size()},
                                      {kPreludePath, prelude.data(), prelude.size()}}};
  unit_.reset(clang_parseTranslationUnit(
      index_.get(), request.source.c_str(), pointers.data(), static_cast<int>(pointers.size()),
      files.data(), files.size(),
      CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord));
  if (!unit_) throw InputError(fmt::format("{}: clang could not read it", request.source));
  main_file_ = clang_getFile(get(), request.source.c_str());
  errors_ = errors_of(get());
}

std::vector<std::string_view> TranslationUnit::own_texts() const {
  std::vector<CXFile> files;
  clang_getInclusions(
      get(),
      [](CXFile file, CXSourceLocation*, unsigned, CXClientData list) {
        static_cast<std::vector<CXFile>*>(list)->push_back(file);
      },
      &files);
  std::vector<std::string_view> texts;
  for (CXFile file : files) {
    if (take(clang_getFileName(file)) != kPreludePath &&
        clang_Location_isInSystemHeader(clang_getLocationForOffset(get(), file, 0)) == 0)
      texts.push_back(text_of(get(), file));
  }
  return texts;
}

std::optional<std::size_t> TranslationUnit::probe_at(const Place& place) const {
  if (!place.is_in(main_file_) || place.line < first_probe_line_) return std::nullopt;
  return place.line - first_probe_line_;
}

}  // namespace hiptune::reader
