#include <nvrtc.h>

#include <cstring>
#include <regex>

#include "backends/elf.hpp"
#include "backends/hip/vendor.hpp"

namespace hiptune::vendor {
namespace {

/// Returns the number that precedes `unit` in ptxas's report, or zero if the unit is absent.
int number_before(std::string_view report, std::string_view unit) {
  const std::size_t end = report.find(unit);
  if (end == std::string_view::npos) return 0;
  return std::stoi(std::string(report.substr(report.rfind(' ', end - 1))));
}

/// Returns the most threads that a kernel's __launch_bounds__ allow. A kernel's section of
/// attributes is a list of records, each with a format, a kind, and either a value or a length.
std::optional<std::int64_t> launch_bounds_of(const std::string& symbol, const std::string& code) {
  struct Record {
    std::uint8_t format;
    std::uint8_t kind;
    std::uint16_t length;
  };
  constexpr std::uint8_t kFormatWithLength = 4;
  constexpr std::uint8_t kMaxThreads = 5;
  const std::string records = ElfFile(code).section(".nv.info." + symbol).value_or("");
  for (std::size_t at = 0; at + sizeof(Record) <= records.size();) {
    Record record{};
    std::memcpy(&record, &records[at], sizeof(record));
    at += sizeof(record);
    if (record.format != kFormatWithLength) continue;
    std::array<std::uint32_t, 3> block{};
    if (record.kind == kMaxThreads && at + sizeof(block) <= records.size()) {
      std::memcpy(block.data(), &records[at], sizeof(block));
      return std::int64_t{block[0]} * block[1] * block[2];
    }
    at += record.length;
  }
  return std::nullopt;
}

/// The code is for this one chip, so from sm_90 on it may use what only that has, such as wgmma.
std::string architecture_option(const std::string& architecture) {
  static const std::regex kHasOwnFeatures(R"(sm_(90|\d\d\d))");
  return "--gpu-architecture=" + architecture +
         (std::regex_match(architecture, kHasOwnFeatures) ? "a" : "");
}

/// Returns the loaded library's version, as in 12080. The build may have had another.
int nvrtc_version() {
  int major = 0;
  int minor = 0;
  if (nvrtcVersion(&major, &minor) != NVRTC_SUCCESS) throw Error("NVRTC does not say its version");
  return 1000 * major + 10 * minor;
}

/// The folders lie beside the library in a toolkit, in PyPI's wheels for CUDA 12, or in Debian's
/// way.
Path header_folder() {
  const Path beside = library_file().parent_path().parent_path();
  const char* const home = std::getenv("CUDA_HOME");
  for (const Path& root :
       {beside, beside.parent_path() / "cuda_runtime", Path(home != nullptr ? home : beside),
        Path("/usr/local/cuda"), Path("/usr")}) {
    if (std::filesystem::exists(root / "include/cuda_fp16.h")) return root / "include";
  }
  return beside / "include";
}

}  // namespace

const char* const kCompilerName = "NVRTC";
const char* const kResourceReportOption = "--ptxas-options=-v";

std::string environment_options() { return {}; }

std::vector<std::string> compile_options(const std::string& architecture) {
  std::vector<std::string> options{architecture_option(architecture), "--std=c++17",
                                   "--device-as-default-execution-space"};
  // With this option NVRTC parses fewer built-in declarations, such as those for textures and
  // device-side launches. The generated code stays the same.
  if (nvrtc_version() >= 12040) options.emplace_back("--minimal");
  // NVRTC's own cache would start the driver in every compile worker.
  if (nvrtc_version() >= 12090) options.emplace_back("--no-cache");
  return options;
}

void fit_to_headers(const Code& code, const Path& scratch, std::vector<std::string>& options) {
  static const std::string kFolder = header_folder();
  options.insert(options.end(), {"-I" + kFolder, "-I" + kFolder + "/cccl"});
  // Libraries and texture objects need declarations that --minimal leaves out.
  if (code.includes_libraries || code.source.find("Object_t") != std::string::npos)
    std::erase(options, "--minimal");
  if (nvrtc_version() >= 12080 && code.begins_with_libraries)
    options.insert(options.end(),
                   {"--pch", "--pch-dir=" + scratch.string(), "--pch-messages=false"});
}

std::string advice_for(std::string_view log) {
  if (log.find("open source file \"cuda_") == std::string_view::npos) return {};
  return fmt::format(
      "\nCUDA's headers are missing. Set CUDA_HOME, or pip install {}\n",
      nvrtc_version() < 13000 ? "nvidia-cuda-runtime-cu12" : "'nvidia-cuda-runtime==13.*'");
}

std::optional<BuiltInHeader> replaceable_header() { return std::nullopt; }

void fit_to_excerpt(LeanHeader::Excerpt& /*excerpt*/, std::vector<std::string>& /*options*/) {}

std::string other_libraries() { return {}; }

std::string translate_option(const std::string& option) {
  if (option == "-ffast-math") return "--use_fast_math";
  if (option.starts_with("-isystem"))
    return "-I" + option.substr(option.starts_with("-isystem=") ? 9 : 8);
  // NVRTC always does what these ask of nvcc.
  if (option.ends_with("-relaxed-constexpr") || option.ends_with("-extended-lambda")) return {};
  // NVRTC always optimises, and rejects options such as -O3.
  return option.size() == 3 && option.starts_with("-O") ? "" : option;
}

std::string find_kernel_symbol(const std::string& name, const std::string& /*code*/) {
  throw InputError(fmt::format("error: NVRTC has no symbol for {}", name));
}

CompiledKernel describe_kernel(const std::string& name, const std::string& symbol,
                               const std::string& code, const std::string& log) {
  const std::size_t start = log.find("entry function '" + symbol + "'");
  if (start == std::string::npos) {
    throw InputError(fmt::format("error: {} is not a __global__ function", symbol));
  }
  const std::string report = log.substr(start, log.find("entry function '", start + 1) - start);
  constexpr int kRegisterBytes = 4;
  return {.name = name,
          .symbol = symbol,
          .resources = {.registers = number_before(report, " registers"),
                        .spills = number_before(report, " bytes spill stores") / kRegisterBytes,
                        .shared_bytes = number_before(report, " bytes smem")},
          .max_threads = launch_bounds_of(symbol, code)};
}

const char* const kOfflineCompilerName = "nvcc";
const char* const kOfflinePreamble = "";

std::string offline_environment_options() {
  return settings_of({"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"});
}

std::vector<std::string> offline_options(const std::string& architecture) {
  return {architecture_option(architecture), "--std=c++17",       "--cubin",
          "--expt-relaxed-constexpr",        "--extended-lambda", kResourceReportOption};
}

std::string translate_offline_option(const std::string& option) {
  return option == "-ffast-math" ? "--use_fast_math" : option;
}

}  // namespace hiptune::vendor
