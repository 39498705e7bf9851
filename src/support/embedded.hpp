#pragma once

#include <map>
#include <string_view>

namespace hiptune {

/// The files of kernels/ and tuners/, by their path in the source tree. The build generates this.
const std::map<std::string_view, std::string_view>& embedded_files();

}  // namespace hiptune
