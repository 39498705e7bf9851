#pragma once

#include "hiptune/problem.hpp"

namespace hiptune {

struct KernelSignature {
  /// Empty where the source has no plain definition of the kernel, or several.
  std::optional<std::vector<KernelParameter>> parameters = {};
  std::vector<std::string> template_parameters = {};
};

KernelSignature signature_of(const std::string& kernel, std::string_view text);

}  // namespace hiptune
