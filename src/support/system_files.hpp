// What Linux says about the machine's GPUs, whether or not a runtime can use them.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace hiptune {

/// Returns a path in /dev or /sys, which tests move below $HIPTUNE_SYSTEM_ROOT.
Path system_path(std::string_view path);

/// Returns the kernel driver of each of this vendor's GPUs on the PCI bus, or "" where it has none.
std::vector<std::string> gpu_drivers(std::string_view pci_vendor);

}  // namespace hiptune
