# The libraries that run inside a user's program or build. They need as little as they can.
function(add_injected name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/include)
  target_link_libraries(${name} PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -O1)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/hiptune)
  add_dependencies(hiptune_workers ${name})
  install(TARGETS ${name} DESTINATION libexec/hiptune)
endfunction()

add_injected(hiptune_watch_build build_watcher.cpp)

if(TARGET hiptune_hip)
  add_injected(hiptune_record_amd recorder.cpp on_hip.cpp ../../backends/elf.cpp)
  target_link_libraries(hiptune_record_amd PRIVATE hiptune_hip fmt::fmt-header-only ${ELF_LIBRARY})
endif()

find_library(CUPTI_LIBRARY cupti HINTS ${HIPTUNE_CUDA_LIBRARY_DIR} PATH_SUFFIXES ../extras/CUPTI/lib64)
find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${HIPTUNE_CUDA_LIBRARY_DIR}/.. PATH_SUFFIXES include extras/CUPTI/include)
if(TARGET hiptune-measure-nvidia AND CUPTI_LIBRARY AND CUPTI_INCLUDE_DIR AND HIPTUNE_CUDA_VERSION VERSION_GREATER_EQUAL 12.5)
  add_injected(hiptune_record_nvidia recorder.cpp on_cuda.cpp)
  target_include_directories(hiptune_record_nvidia SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
  target_link_libraries(hiptune_record_nvidia PRIVATE CUDA::cuda_driver ${CUPTI_LIBRARY})
  cmake_path(GET CUPTI_LIBRARY PARENT_PATH folder)
  # The path must not lead to the toolkit's stub of the driver. PyTorch's wheels have a CUPTI too.
  set_target_properties(hiptune_record_nvidia PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF
    INSTALL_RPATH "${folder};$ORIGIN/../../../nvidia/cu13/lib;$ORIGIN/../../../nvidia/cuda_cupti/lib")
else()
  message(STATUS "hiptune record on NVIDIA: no, it needs CUPTI from CUDA 12.5 or later")
endif()
