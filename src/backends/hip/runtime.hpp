// The HIP runtime, and the little that differs between vendors at run time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "problem/target.hpp"

#ifdef HIPTUNE_NVIDIA
#include "backends/hip/hip_on_cuda.hpp"

namespace hiptune::vendor {

inline constexpr Backend kBackend = Backend::nvidia;
inline constexpr const char* kRuntimeName = "CUDA";
inline constexpr unsigned kEventFlags = hipEventDefault;
inline constexpr std::int64_t kUnreportedCacheBytes = 0;

/// A block gets more than 48 KiB only where the function has asked.
inline hipError_t allow_shared_bytes(hipFunction_t function, int bytes) {
  constexpr auto kLimit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  int allowed = 0;
  const hipError_t result = cuFuncGetAttribute(&allowed, kLimit, function);
  return result != hipSuccess || bytes <= allowed ? result
                                                  : cuFuncSetAttribute(function, kLimit, bytes);
}

}  // namespace hiptune::vendor

#else
#include <hip/hip_runtime_api.h>

namespace hiptune::vendor {

inline constexpr Backend kBackend = Backend::amd;
inline constexpr const char* kRuntimeName = "HIP";
#ifdef hipEventDisableSystemFence
/// Otherwise each event writes the cache back.
inline constexpr unsigned kEventFlags = hipEventDisableSystemFence;
#else
inline constexpr unsigned kEventFlags = hipEventDefault;
#endif
/// HIP reports level 2 only. The Infinity Cache behind it is largest on the MI300 series.
inline constexpr std::int64_t kUnreportedCacheBytes = std::int64_t{256} << 20;

inline hipError_t allow_shared_bytes(hipFunction_t /*function*/, int /*bytes*/) {
  return hipSuccess;
}

}  // namespace hiptune::vendor
#endif
