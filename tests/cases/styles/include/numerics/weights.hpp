#ifndef NUMERICS_WEIGHTS_HPP
#define NUMERICS_WEIGHTS_HPP

#include <cstdint>

namespace numerics {
constexpr std::int32_t kTaps = 5;
__constant__ float weights[kTaps];
}  // namespace numerics

#endif
