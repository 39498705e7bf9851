#include <cuda.h>

#include "backends/hip/vendor.hpp"

namespace hiptune::vendor {
namespace {

/// The number before `unit` in ptxas's report, or zero.
int figure(std::string_view report, std::string_view unit) {
  const std::size_t end = report.find(unit);
  if (end == std::string_view::npos) return 0;
  return std::stoi(std::string(report.substr(report.rfind(' ', end - 1))));
}

}  // namespace

const char* const kCompilerName = "NVRTC";
const char* const kReportOption = "--ptxas-options=-v";

std::string hidden_options() { return {}; }

std::vector<std::string> compile_options(const std::string& architecture) {
  // The code is for this one chip, so it may use what only sm_90 has, such as wgmma.
  const std::string target = architecture == "sm_90" ? "sm_90a" : architecture;
  std::vector<std::string> options{"--gpu-architecture=" + target, "--std=c++17",
                                   "--device-as-default-execution-space"};
  // Parses fewer built-in declarations (textures, device-side launches); the code stays the same.
  if (CUDA_VERSION >= 12040) options.emplace_back("--minimal");
  // NVRTC's own cache would start the driver in every compile worker.
  if (CUDA_VERSION >= 12090) options.emplace_back("--no-cache");
  return options;
}

std::vector<std::string> include_options(const Path& library_folder) {
  const std::string folder = library_folder.parent_path() / "include";
  return {"-I" + folder, "-I" + folder + "/cccl"};
}

std::string own_spelling(const std::string& option) {
  if (option == "-ffast-math") return "--use_fast_math";
  // NVRTC always optimises, and refuses to be told so.
  return option.size() == 3 && option.starts_with("-O") ? "" : option;
}

std::string only_instance(const std::string& name, const std::string& /*code*/) {
  throw InputError("error: NVRTC has no symbol for {}", name);
}

Resources resources_of(const std::string& symbol, const std::string& /*code*/,
                       const std::string& log) {
  const std::size_t start = log.find("entry function '" + symbol + "'");
  if (start == std::string::npos)
    throw InputError("error: {} is not a __global__ function", symbol);
  const std::string report = log.substr(start, log.find("entry function '", start + 1) - start);
  constexpr int kRegisterBytes = 4;
  return {figure(report, " registers"), figure(report, " bytes spill stores") / kRegisterBytes,
          figure(report, " bytes smem")};
}

}  // namespace hiptune::vendor
