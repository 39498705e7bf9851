# Compiling and measuring are separate programs: the first must run where there is no driver.
foreach(role compile measure)
  add_library(hiptune_${role}_main OBJECT ../engine/workers/${role}_main.cpp)
  target_link_libraries(hiptune_${role}_main PUBLIC hiptune_core)
endforeach()

add_custom_target(hiptune_workers)

function(add_worker role backend)
  cmake_parse_arguments(PARSE_ARGV 2 worker "" "" "SOURCES;LIBRARIES")
  set(name hiptune-${role}-${backend})
  add_executable(${name} ${worker_SOURCES})
  compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE hiptune_${role}_main ${worker_LIBRARIES})
  target_compile_definitions(${name} PRIVATE $<$<STREQUAL:${backend},nvidia>:HIPTUNE_NVIDIA>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR}/libexec/hiptune)
  add_dependencies(hiptune_workers ${name})
  install(TARGETS ${name} DESTINATION libexec/hiptune)
endfunction()

add_library(hiptune_cpu STATIC cpu/block_runner.cpp cpu/cpu_compiler.cpp cpu/cpu_device.cpp
            cpu/sanitizer.cpp)
compile_by_folder(hiptune_cpu)
target_link_libraries(hiptune_cpu PUBLIC hiptune_core Boost::context)
add_worker(compile cpu SOURCES cpu/make_compiler.cpp LIBRARIES hiptune_cpu)
add_worker(measure cpu SOURCES cpu/open_device.cpp LIBRARIES hiptune_cpu)
message(STATUS "Backend cpu: yes")

file(GLOB rocm /opt/rocm*)
list(PREPEND rocm $ENV{ROCM_PATH})
find_path(HIP_INCLUDE_DIR hip/hiprtc.h HINTS ${rocm} PATH_SUFFIXES include)
find_library(HIP_LIBRARY amdhip64 HINTS ${rocm} PATH_SUFFIXES lib)
# Before ROCm 5.3 hiprtc is part of the runtime.
find_library(HIPRTC_LIBRARY NAMES hiprtc amdhip64 NAMES_PER_DIR HINTS ${rocm} PATH_SUFFIXES lib)
if(HIP_INCLUDE_DIR AND HIP_LIBRARY)
  add_library(hiptune_hip INTERFACE)
  target_include_directories(hiptune_hip SYSTEM INTERFACE ${HIP_INCLUDE_DIR})
  target_compile_definitions(hiptune_hip INTERFACE __HIP_PLATFORM_AMD__)
  add_worker(compile amd SOURCES hip/hip_compiler.cpp hip/amd_compiler.cpp
             LIBRARIES hiptune_hip ${HIPRTC_LIBRARY})
  add_worker(measure amd SOURCES hip/hip_device.cpp hip/blas.cpp LIBRARIES hiptune_hip ${HIP_LIBRARY})
  message(STATUS "Backend amd: yes, with ${HIP_LIBRARY}")
else()
  message(STATUS "Backend amd: no, HIP was not found (install libamdhip64-dev, or set ROCM_PATH)")
endif()

find_package(CUDAToolkit 12 QUIET GLOBAL)
if(TARGET CUDA::nvrtc AND TARGET CUDA::cuda_driver)
  add_worker(compile nvidia SOURCES hip/hip_compiler.cpp hip/nvidia_compiler.cpp
             LIBRARIES CUDA::nvrtc)
  add_worker(measure nvidia SOURCES hip/hip_device.cpp hip/blas.cpp LIBRARIES CUDA::cuda_driver)
  # It may be linked to the toolkit's stub of the driver, which it must not find when it runs.
  set_target_properties(hiptune-measure-nvidia PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH_USE_LINK_PATH OFF
    INSTALL_RPATH "${CMAKE_INSTALL_RPATH};${CUDAToolkit_LIBRARY_DIR}")
  message(STATUS "Backend nvidia: yes, with CUDA ${CUDAToolkit_VERSION}")
else()
  message(STATUS "Backend nvidia: no, CUDA 12 or later was not found (set CUDAToolkit_ROOT)")
endif()
