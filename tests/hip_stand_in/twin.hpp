// The stand-in cannot execute AMD code, so each real code object carries a twin for the cpu
// backend.
#pragma once

#include <hip/hip_runtime_api.h>

#include <string_view>

#include "model/program.hpp"

namespace hiptune::stand_in {

/// Follows the real code. After it come the twin's length in 16 digits, and the twin as a message.
inline constexpr std::string_view kTwinMark = "<<the twin for the cpu backend>>";
inline constexpr int kLengthDigits = 16;
inline constexpr int kWaveSize = 64;

hipModule_t load_twin(Program twin);

}  // namespace hiptune::stand_in
