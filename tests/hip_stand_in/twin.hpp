// The stand-in cannot execute AMD code, so each real code object carries a twin for the cpu
// backend.
#pragma once

#include <string_view>

namespace hiptune::stand_in {

/// Follows the real code. After it come the twin's length in 16 digits, and the twin as a message.
inline constexpr std::string_view kTwinMark = "<<the twin for the cpu backend>>";
inline constexpr int kLengthDigits = 16;
inline constexpr int kWaveSize = 64;

}  // namespace hiptune::stand_in
