#include "support/system_files.hpp"

#include <cstdlib>
#include <fstream>

namespace hiptune {
namespace {

std::string first_word_in(const Path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

}  // namespace

Path system_path(std::string_view path) {
  const char* const root = std::getenv("HIPTUNE_SYSTEM_ROOT");
  return (root != nullptr ? root : "") + std::string(path);
}

std::vector<std::string> gpu_drivers(std::string_view pci_vendor) {
  std::vector<std::string> drivers;
  std::error_code missing;
  for (const Path& device :
       std::filesystem::directory_iterator(system_path("/sys/bus/pci/devices"), missing)) {
    const std::string kind = first_word_in(device / "class");
    // The classes are display controllers, and accelerators such as the MI300X.
    if (first_word_in(device / "vendor") == pci_vendor &&
        (kind.starts_with("0x03") || kind.starts_with("0x12")))
      drivers.push_back(std::filesystem::read_symlink(device / "driver", missing).filename());
  }
  return drivers;
}

}  // namespace hiptune
