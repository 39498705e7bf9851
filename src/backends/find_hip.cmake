# Sets HIP_INCLUDE_DIR, HIP_LIBRARY and HIPRTC_LIBRARY.

# ROCM_PATH goes first, then the one that /opt/rocm points to, then the newest, and then pip's.
file(GLOB rocm CONFIGURE_DEPENDS /opt/rocm-* /opt/rocm/core*)
list(SORT rocm COMPARE NATURAL ORDER DESCENDING)
file(REAL_PATH /opt/rocm current)
list(PREPEND rocm $ENV{ROCM_PATH} ${current})
foreach(question "rocm-sdk;path;--root" "hipconfig;--rocmpath")
  execute_process(COMMAND ${question} OUTPUT_VARIABLE root OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(IS_DIRECTORY "${root}" AND NOT root STREQUAL "/usr")
    list(APPEND rocm ${root})
  endif()
endforeach()
# An older ROCm may not know the GPU for which a newer one was just installed.
if(DEFINED CACHE{HIPTUNE_ROCM_FOLDERS} AND NOT "${rocm}" STREQUAL "${HIPTUNE_ROCM_FOLDERS}")
  foreach(found HIP_INCLUDE_DIR HIP_LIBRARY HIPRTC_LIBRARY)
    unset(${found} CACHE)
  endforeach()
endif()
set(HIPTUNE_ROCM_FOLDERS "${rocm}" CACHE INTERNAL "Where HIP was looked for")
find_path(HIP_INCLUDE_DIR hip/hiprtc.h HINTS ${rocm} PATH_SUFFIXES include)
find_library(HIP_LIBRARY amdhip64 HINTS ${rocm} PATH_SUFFIXES lib)
# Before ROCm 5.3 hiprtc is part of the runtime.
find_library(HIPRTC_LIBRARY NAMES hiprtc amdhip64 NAMES_PER_DIR HINTS ${rocm} PATH_SUFFIXES lib)
