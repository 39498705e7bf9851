#include "backends/cpu/device_headers.hpp"

#include <fmt/format.h>

#include <map>

#include "source/source.hpp"
#include "support/embedded.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

struct VendorHeader {
  std::string_view own;
  /// The header's names in an #include.
  std::string_view names;
};

constexpr VendorHeader kVendorHeaders[] = {
    {"cuda_runtime",
     "cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h "
     "device_atomic_functions.h math_functions.h vector_types.h vector_functions.h"},
    {"hip_runtime",
     "hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_vector_types.h hip/device_functions.h "
     "hip/math_functions.h hip/amd_detail/amd_hip_vector_types.h"},
    {"half", "cuda_fp16.h hip/hip_fp16.h"},
    {"bfloat16", "cuda_bf16.h hip/hip_bf16.h hip/hip_bfloat16.h"},
    {"fp8", "cuda_fp8.h hip/hip_fp8.h"},
    {"fp4", "cuda_fp4.h"},
    {"complex_numbers", "cuComplex.h hip/hip_complex.h"},
    {"cooperative_groups",
     "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h "
     "cooperative_groups/memcpy_async.h hip/hip_cooperative_groups.h"},
    {"wmma", "mma.h"},
    {"pipeline", "cuda_pipeline.h cuda_pipeline_primitives.h"}};

/// For these parts of libcu++, the standard library's own header does the same.
constexpr std::string_view kStandardHeaders =
    "algorithm array bit cassert cfloat climits cmath complex cstddef cstdint cstdlib cstring "
    "functional initializer_list iterator limits numeric optional tuple type_traits utility";

/// Returns the text of one of our headers, with those that it includes spliced in.
std::string own_header(std::string_view name) {
  return embedded_source(fmt::format("src/backends/embedded/cpu/{}.hpp", name));
}

/// Maps each path in the include folder to its text.
const std::map<std::string, std::string>& vendor_header_files() {
  static const std::map<std::string, std::string> kFiles = [] {
    std::map<std::string, std::string> files;
    for (const auto& [own, names] : kVendorHeaders) {
      const std::vector<std::string_view> all = split(names, ' ');
      for (const std::string_view name : all)
        files[std::string(name)] = fmt::format("#include <{}>\n", all[0]);
      // The spliced text has guards of its own. This spares the preprocessor reading it again.
      files[std::string(all[0])] = "#pragma once\n" + own_header(own);
    }
    for (const std::string_view name : split(kStandardHeaders, ' ')) {
      files[fmt::format("cuda/std/{}", name)] =
          fmt::format("#include <{}>\nnamespace cuda::std {{ using namespace ::std; }}\n", name);
    }
    return files;
  }();
  return kFiles;
}

}  // namespace

const std::string& core_prelude() {
  static const std::string kText = own_header("prelude");
  return kText;
}

const std::string& prelude_with_extras() {
  static const std::string kText = core_prelude() + own_header("extras");
  return kText;
}

std::string prelude_for_whole_file(std::string_view source) {
  // nvcc includes its runtime's header in every file. A file for hipcc is spared that.
  const bool only_hip = source.find("hip/hip_runtime.h") != std::string_view::npos &&
                        source.find("cuda_runtime.h") == std::string_view::npos;
  return fmt::format("#define HIPTUNE_WHOLE_FILE\n{}{}#include <{}>\n", prelude_with_extras(),
                     own_header("special_math"), only_hip ? "hip/hip_runtime.h" : "cuda_runtime.h");
}

void write_vendor_headers(const Path& folder) {
  for (const auto& [name, text] : vendor_header_files()) {
    std::filesystem::create_directories((folder / name).parent_path());
    replace_file(folder / name, text, Durability::survives_kill);
  }
}

std::string device_headers_hash() {
  std::string all(kStandardHeaders);
  for (const auto& [own, names] : kVendorHeaders) all.append(own).append(names);
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with("src/backends/embedded/cpu/")) all += text;
  }
  return content_hash(all);
}

}  // namespace hiptune
