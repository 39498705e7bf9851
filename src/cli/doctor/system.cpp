#include <fmt/format.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <regex>

#include "cli/doctor/findings.hpp"
#include "support/system_files.hpp"

namespace hiptune::doctor {
namespace {

/// Returns whether the vendor has a GPU here.
bool examine_driver(Backend backend, std::string_view driver, const Report& report) {
  const Capabilities& own = capabilities_of(backend);
  const std::vector<std::string> drivers = gpu_drivers(own.pci_vendor);
  if (drivers.empty()) return false;
  const auto driven = std::ranges::count(drivers, driver);
  report(
      {.verdict = driven > 0 ? Verdict::ok : Verdict::fault,
       .subject = fmt::format("{} driver", own.vendor),
       .found = fmt::format("{} runs {} of the {} on the PCI bus", driver, driven, drivers.size()),
       .advice = fmt::format(
           "Install the kernel driver, load it with `sudo modprobe {}`, and see `sudo dmesg` "
           "if that fails. Secure Boot refuses a driver that is not signed.",
           driver)});
  return true;
}

void examine_device_file(const Path& file, std::string_view name, bool is_needed,
                         const Report& report) {
  Finding finding{.subject = std::string(name), .found = "you can read and write it"};
  if (::access(file.c_str(), R_OK | W_OK) == 0) return report(finding);
  const bool is_missing = errno == ENOENT;
  finding.found = is_missing ? "it is missing" : std::strerror(errno);
  finding.verdict = is_needed ? Verdict::fault : Verdict::note;
  if (!is_missing) {
    finding.advice =
        "Join the render group with `sudo usermod -aG render,video $USER`, and log in anew.";
  } else if (is_needed) {
    finding.advice =
        "The amdgpu driver makes it. A container needs `--device /dev/kfd --device /dev/dri`.";
  } else {
    finding.advice = "Only an AMD GPU needs it, and the PCI bus shows none.";
  }
  report(finding);
}

void examine_render_nodes(const Report& report) {
  Path node = system_path("/dev/dri/renderD128");
  std::error_code missing;
  for (const Path& file : std::filesystem::directory_iterator(system_path("/dev/dri"), missing)) {
    if (file.filename().string().starts_with("renderD") && ::access(node.c_str(), R_OK | W_OK) != 0)
      node = file;
  }
  examine_device_file(node, "/dev/dri/renderD*", true, report);
}

void examine_environment(const Report& report) {
  struct Group {
    std::vector<const char*> names;
    const char* advice;
  };
  const std::array groups{
      Group{{"HIP_LAUNCH_BLOCKING", "CUDA_LAUNCH_BLOCKING", "AMD_SERIALIZE_KERNEL",
             "AMD_SERIALIZE_COPY"},
            "hiptune's workers turn it off, but it slows your application's launches. Unset it."},
      Group{{"AMD_LOG_LEVEL", "HSA_ENABLE_DEBUG", "HSA_TOOLS_LIB", "ROCP_TOOL_LIBRARIES",
             "CUDA_INJECTION64_PATH", "HSA_CU_MASK", "ROC_GLOBAL_CU_MASK"},
            "It spoils timing. Unset it while you tune."},
      Group{{"HSA_OVERRIDE_GFX_VERSION"},
            "Kernels are built for another chip than yours. Unset it if your ROCm knows the chip."},
      Group{{"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"},
            "It hides or renumbers devices. Unset it if yours is missing."}};
  bool any = false;
  for (const auto& [names, advice] : groups) {
    for (const char* name : names) {
      const char* const value = std::getenv(name);
      if (value == nullptr || value == std::string_view("0")) continue;
      any = true;
      report({.verdict = Verdict::note,
              .subject = "environment",
              .found = fmt::format("{} is set", name),
              .advice = advice});
    }
  }
  if (!any) report({.subject = "environment", .found = "no variable spoils timing"});
}

void examine_mps(const Report& report) {
  const char* const folder = std::getenv("CUDA_MPS_PIPE_DIRECTORY");
  std::error_code unreadable;
  if (!std::filesystem::exists(
          (folder != nullptr ? folder : system_path("/tmp/nvidia-mps")) / "control", unreadable))
    return;
  report({.verdict = Verdict::note,
          .subject = "MPS",
          .found = "its daemon is running",
          .advice = "hiptune's workers go without it, since a fault would end its other clients. "
                    "They cannot start while the GPU is in exclusive-process mode."});
}

}  // namespace

void examine_system(const Report& report) {
  utsname system{};
  if (::uname(&system) == 0)
    report({.subject = "system",
            .found = fmt::format("hiptune " HIPTUNE_VERSION " on Linux {}", system.release)});
  const bool has_amd = examine_driver(Backend::amd, "amdgpu", report);
  examine_device_file(system_path("/dev/kfd"), "/dev/kfd", has_amd, report);
  if (has_amd) examine_render_nodes(report);
  examine_driver(Backend::nvidia, "nvidia", report);
  examine_mps(report);
  examine_environment(report);
}

std::string without_personal_data(std::string text) {
  if (const char* const home = std::getenv("HOME"); home != nullptr && std::strlen(home) > 1)
    boost::replace_all(text, home, "~");
  utsname system{};
  const passwd* const user = ::getpwuid(::getuid());
  for (const auto& [name, stand_in] :
       {std::pair<std::string, const char*>{user != nullptr ? user->pw_name : "", "USER"},
        {::uname(&system) == 0 ? system.nodename : "", "HOST"}}) {
    if (name.empty()) continue;
    const std::string escaped = std::regex_replace(name, std::regex(R"(\W)"), R"(\$&)");
    text = std::regex_replace(text, std::regex(fmt::format(R"(\b{}\b)", escaped)), stand_in);
  }
  return text;
}

}  // namespace hiptune::doctor
