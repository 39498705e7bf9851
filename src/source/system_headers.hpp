// Run-time compilers find few system headers, and each finds others. src/backends/embedded/headers
// has what device code uses of them.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "support/files.hpp"
#include "support/text.hpp"

namespace hiptune {

/// Comes before a user's source, as nvcc's own header does.
inline constexpr const char* kImplicitHeader = "src/backends/embedded/headers/implicit.hpp";

/// Returns whether a header belongs to the standard library or to a vendor. No parameter is meant
/// for such a header, and a parameter's macro could break it.
inline bool is_library_header(std::string_view header) {
  return header.find('.') == std::string_view::npos ||
         std::ranges::any_of(split("cuda cub/ cublas curand cuComplex cutlass/ cute/ "
                                   "cooperative_groups mma.h thrust/ nv/ "
                                   "hip/ hipcub/ rocprim/ rocwmma/ rocrand/ torch/ ATen/ c10/",
                                   ' '),
                             [&](std::string_view start) { return header.starts_with(start); });
}

/// Our own headers define these macros, whose names the vendors' headers use for other things.
inline constexpr std::array kOwnMacros{
    "__any",       "__all",          "__ballot",         "__shfl",         "__shfl_up",
    "__shfl_down", "__shfl_xor",     "__any_sync",       "__all_sync",     "__ballot_sync",
    "__shfl_sync", "__shfl_up_sync", "__shfl_down_sync", "__shfl_xor_sync"};

inline std::optional<Path> stand_in_for(std::string_view header) {
  for (const auto& [own, headers] :
       {std::pair{"hip_runtime", "hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_vector_types.h"},
        {"fp16", "hip/hip_fp16.h cuda_fp16.h"},
        {"type_traits", "type_traits limits algorithm utility"},
        {"c_library",
         "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h cstdint stdint.h "
         "cinttypes inttypes.h cstddef stddef.h cmath math.h cfloat float.h climits limits.h "
         "cassert assert.h cstdio "
         "stdio.h cstdlib stdlib.h cstring string.h ctime time.h sys/time.h unistd.h chrono "
         "fstream functional iomanip iostream map memory numeric random sstream stdexcept string "
         "unordered_map vector"}}) {
    if (std::ranges::count(split(headers, ' '), header) > 0)
      return Path("src/backends/embedded/headers") / (std::string(own) + ".hpp");
  }
  return std::nullopt;
}

}  // namespace hiptune
