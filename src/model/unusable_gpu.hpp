// Keeps the cpu backend from standing in for a GPU that is present but does not work.
#pragma once

#include <fmt/format.h>

#include "model/built_in_names.hpp"
#include "support/messages.hpp"
#include "support/system_files.hpp"
#include "support/text.hpp"

namespace hiptune {

class UnusableGpus {
 public:
  void note(Backend failed, std::string_view reason) {
    const Capabilities& own = capabilities_of(failed);
    if (own.is_gpu && !gpu_drivers(own.pci_vendor).empty())
      reasons_ += fmt::format("an {} GPU that cannot be used ({}), ", own.vendor, one_line(reason));
  }

  /// Throws Error if it has noted any.
  void refuse_cpu() const {
    if (reasons_.empty()) return;
    throw Error(fmt::format(
        "this machine has {}and `hiptune doctor` says what to do. To go without a GPU, give "
        "{} the value cpu",
        reasons_, option_name("SessionOptions::backend")));
  }

 private:
  std::string reasons_;
};

}  // namespace hiptune
